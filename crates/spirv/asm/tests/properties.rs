//! Seeded random modules: text loses nothing, and damage never causes a panic.

use fastrand::Rng;
use spiracle_asm::{
    AssemblyOptions, Names, Style, assemble, assemble_module, control_flow_graph, disassemble,
    instruction_text,
};
use spiracle_binary::{HEADER_WORDS, Module};
use spiracle_grammar::{
    Category, Entry, ExtInstSet, Namespace, Op, OperandKind as Kind, OperandSpec, Quantifier, bits_of,
};

/// The ids from 1 on are these types, then a 64-bit value, then one import for each extended set.
const TYPES: [(&str, u32); 9] = [
    ("Int 64 1", 64),
    ("Int 32 1", 32),
    ("Float 64", 64),
    ("Float 32", 32),
    ("Float 16", 16),
    ("Float 16 BFloat16KHR", 16),
    ("Float 8 Float8E4M3EXT", 8),
    ("Float 6 Float6E2M3EXT", 6),
    ("Float 8 MXInt8EXT", 8),
];
const SELECTOR: u32 = TYPES.len() as u32 + 1;
const PRESERVING: AssemblyOptions = AssemblyOptions { version: None, preserve_numeric_ids: true };

struct Generator {
    random: Rng,
    words: Vec<u32>,
    next_id: u32,
}

impl Generator {
    fn module(seed: u64, instructions: usize) -> Vec<u32> {
        let types = TYPES.iter().zip(1..).map(|((ty, _), id)| format!("%{id} = OpType{ty}\n"));
        let sets = ExtInstSet::ALL.iter().zip(SELECTOR + 1..);
        let sets = sets.map(|(set, id)| format!("%{id} = OpExtInstImport \"{}\"\n", set.import_name()));
        let preamble: String = types.chain([format!("%{SELECTOR} = OpUndef %1\n")]).chain(sets).collect();
        let words = assemble(preamble.as_bytes(), PRESERVING).unwrap();
        let mut generator = Self { random: Rng::with_seed(seed), next_id: words[3], words };
        (0..instructions).for_each(|_| generator.instruction());
        generator.words[3] = generator.next_id;
        generator.words
    }

    fn pick(&mut self, namespace: Namespace) -> &'static Entry {
        self.random.choice(namespace.entries()).unwrap()
    }

    fn instruction(&mut self) {
        let any = Op(self.pick(Namespace::OPCODES).value);
        let common =
            [Op::Constant, Op::ExtInst, Op::Decorate, Op::Name, Op::Label, Op::Switch, Op::LoopMerge];
        let op = if self.random.bool() { any } else { self.random.choice(common).unwrap() };
        let start = self.words.len();
        self.words.push(op.0);
        match op {
            Op::Constant | Op::SpecConstant => {
                let ty = self.random.usize(..TYPES.len());
                let bits = self.random.u64(..) >> (64 - TYPES[ty].1);
                self.words.push(ty as u32 + 1);
                self.operand(Kind::IdResult);
                self.words.extend(&[bits as u32, (bits >> 32) as u32][..TYPES[ty].1.div_ceil(32) as usize]);
            }
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => {
                let set = self.random.usize(..ExtInstSet::ALL.len());
                let entry = self.pick(ExtInstSet::ALL[set].namespace());
                self.words.push(1);
                self.operand(Kind::IdResult);
                self.words.extend([SELECTOR + 1 + set as u32, entry.value]);
                self.list(entry.operands());
            }
            Op::Switch => {
                self.words.extend([SELECTOR, 1, self.random.u32(..), self.random.u32(..), self.next_id - 1])
            }
            Op::ExtInstImport => return self.words.truncate(start),
            _ => self.list(Namespace::OPCODES.get(op.0).unwrap().operands()),
        }
        self.words[start] |= ((self.words.len() - start) as u32) << 16;
    }

    fn list(&mut self, specs: &[OperandSpec]) {
        for spec in specs {
            let count = if spec.quantifier == Quantifier::Any { self.random.usize(..3) } else { 1 };
            (0..count).for_each(|_| self.operand(spec.kind));
        }
    }

    fn operand(&mut self, kind: Kind) {
        match (kind, kind.category()) {
            (Kind::IdResult, _) => {
                self.words.push(self.next_id);
                self.next_id += 1;
            }
            (Kind::LiteralString, _) => {
                let awkward = *b"a1 \"\\\n;%=\xe9";
                let mut bytes: Vec<u8> =
                    (0..self.random.usize(..7)).filter_map(|_| self.random.choice(awkward)).collect();
                bytes.resize((bytes.len() + 1).next_multiple_of(4), 0);
                self.words.extend(bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)));
            }
            (Kind::LiteralSpecConstantOpInteger, _) => self.words.extend([Op::CompositeExtract.0, 1, 7]),
            (_, Category::Id) => self.words.push(self.random.u32(1..self.next_id)),
            (_, Category::Literal) => self.words.push(self.random.u32(..)),
            (_, Category::Composite) => self.words.extend([1, 2]),
            (_, Category::ValueEnum) => {
                let entry = self.pick(kind.namespace());
                self.words.push(entry.value);
                self.list(entry.operands());
            }
            (_, Category::BitEnum) => {
                let mask = self.pick(kind.namespace()).value | self.pick(kind.namespace()).value;
                self.words.push(mask);
                bits_of(mask).for_each(|bit| self.list(kind.namespace().get(bit).unwrap().operands()));
            }
        }
    }
}

fn random_style(random: &mut Rng) -> Style {
    let mut style = Style::default();
    let Style { raw_ids, no_indent, nested_indent, offsets, unknown_opcodes, .. } = &mut style;
    [raw_ids, no_indent, nested_indent, offsets, unknown_opcodes]
        .into_iter()
        .for_each(|flag| *flag = random.bool());
    style
}

fn text(words: &[u32], style: Style) -> Vec<u8> {
    disassemble(&Module::from_words(words.to_vec()).unwrap(), style).unwrap()
}

#[test]
fn assembling_a_disassembly_gives_the_same_words() {
    // The last module is large enough to be printed on several threads.
    for (seed, size) in (0..).zip([200; 40].into_iter().chain([30_000])) {
        let words = Generator::module(seed, size);
        let mut style = if size > 200 { Style::default() } else { random_style(&mut Rng::with_seed(seed)) };
        style.raw_ids = true;
        style.comments = size == 200;
        assert!(assemble(&text(&words, style), PRESERVING).unwrap() == words, "seed {seed}");
    }
}

#[test]
fn friendly_names_change_only_the_numbering() {
    for seed in 0..40 {
        let words = Generator::module(seed, 200);
        let mut raw = Style::default();
        raw.raw_ids = true;
        let [friendly, raw] =
            [Style::default(), raw].map(|style| assemble(&text(&words, style), AssemblyOptions::default()));
        assert!(friendly.unwrap() == raw.unwrap(), "seed {seed}");
    }
}

#[test]
fn a_damaged_binary_is_printed_or_refused() {
    let mut refused = 0;
    for seed in 0..1500 {
        let (mut words, mut random) = (Generator::module(seed, 30), Rng::with_seed(seed));
        for _ in 0..3 {
            let at = random.usize(HEADER_WORDS..words.len());
            words[at] =
                [0, random.u32(..64), random.u32(..), words[at] ^ 1 << random.u32(..18)][random.usize(..4)];
        }
        let Ok(module) = Module::from_words(words) else { continue };
        let mut style = random_style(&mut random);
        [style.comments, style.reorder_blocks, style.colour] = [(); 3].map(|()| random.bool());
        refused += usize::from(disassemble(&module, style).is_err());
        let names = Names::friendly(&module);
        assert!(
            module
                .instructions()
                .all(|instruction| instruction_text(&module, &names, instruction).contains("Op"))
        );
        assert!(control_flow_graph(&module, &names, None).is_ok());
    }
    assert!(refused > 100);
}

#[test]
fn damaged_text_is_assembled_or_refused() {
    let mut refused = 0;
    for seed in 0..1500 {
        let (mut text, mut random) =
            (text(&Generator::module(seed, 10), Style::default()), Rng::with_seed(seed));
        let at = random.usize(..text.len());
        let end = text.len().min(at + random.usize(..12));
        let junk = [
            "",
            "\"",
            "\\",
            "!",
            " !0 ",
            "%",
            "=",
            "(",
            "|",
            "-",
            "0x",
            "p9999999999",
            "\0",
            "\r",
            " OpUnknown(",
        ];
        text.splice(at..end, random.choice(junk).unwrap().bytes());
        text.truncate(if random.bool() { text.len() } else { at + 1 });
        let options = AssemblyOptions { version: None, preserve_numeric_ids: random.bool() };
        refused += usize::from(assemble_module(&text, options).is_err());
    }
    assert!(refused > 500);
}

#[test]
fn a_text_that_is_assembled_in_parts_gives_the_same_result() {
    let function = |number: usize| {
        let (next, padding) = (number + 1, "-".repeat(2000));
        format!(
            "%f{number} = OpFunction %long None %f{next} ; {padding}
             %{next} = OpFunctionCall %long %f{next} %early{}
             OpSwitch %{next} %f0 -1 %f{number}\n",
            number % 7
        )
    };
    let functions: String = (0..1000).map(function).collect();
    let texts = [
        functions.clone(),
        format!("{}%text = OpString \"\n{functions}\"", function(2000)),
        format!("{}%int = OpTypeInt 32 1 %1000 = OpUndef %int\n{functions}", function(2000)),
        functions + "OpMistake",
    ];
    for text in texts.map(|text| {
        format!("OpMemoryModel Logical Simple\nOpName %early3 \"\"\n%long = OpTypeInt 64 1\n{text}")
    }) {
        let in_one_piece = assemble_module(text.as_bytes(), AssemblyOptions::default());
        let in_one_piece = in_one_piece.map(|assembled| assembled.module.into_words());
        assert!(assemble(text.as_bytes(), AssemblyOptions::default()) == in_one_piece);
    }
}
