//! Tells a host how to call each kernel, in Khronos's extended set NonSemantic.ClspvReflection.

use spiracle_grammar::{ClspvReflectionOp as Clspv, Op};
use spiracle_ssa::{Global, Globals, Instruction, Module, Operand, string_operands};
use spiracle_support::HashMap;

const SET: &str = "NonSemantic.ClspvReflection.5";

pub(super) struct Record {
    set: Global,
    /// By function, its `Kernel` instruction.
    kernels: HashMap<Global, Global>,
    instructions: Vec<Global>,
}

impl Record {
    pub fn new(module: &mut Module) -> Self {
        let name: Vec<Operand> = string_operands(SET.as_bytes()).collect();
        let set = module.globals.intern(Instruction::new(Op::ExtInstImport, None, &name));
        let mut record = Self { set, kernels: HashMap::default(), instructions: Vec::new() };
        for entry in &module.entry_points {
            let name = module.globals.string(&entry.name);
            let kernel = record.add(&mut module.globals, Clspv::Kernel, &[entry.function, name], &[], None);
            record.kernels.insert(entry.function, kernel);
        }
        record
    }

    /// The operands are `first`, then constants with `words`, and then `last`.
    pub fn add(
        &mut self,
        globals: &mut Globals,
        op: Clspv,
        first: &[Global],
        words: &[u32],
        last: Option<Global>,
    ) -> Global {
        let mut operands = vec![self.set.into(), Operand::literal(op)];
        let constants: Vec<Global> = words.iter().map(|&word| globals.word_constant(word)).collect();
        operands.extend(first.iter().chain(&constants).chain(&last).map(|&global| Operand::from(global)));
        let void = globals.void_type();
        let added = globals.add(Instruction::new(Op::ExtInst, Some(void), &operands));
        self.instructions.push(added);
        added
    }

    pub fn add_for_kernel(
        &mut self,
        globals: &mut Globals,
        op: Clspv,
        function: Global,
        words: &[u32],
        last: Option<Global>,
    ) {
        let kernel = self.kernels.get(&function).copied();
        self.add(globals, op, kernel.as_slice(), words, last);
    }

    /// `words` start with its ordinal. An address space marks a pointer where `op` cannot.
    pub fn add_argument(
        &mut self,
        globals: &mut Globals,
        op: Clspv,
        function: Global,
        words: &[u32],
        name: &str,
        address_space: Option<u32>,
    ) {
        let mut strings = vec![globals.string(name.as_bytes())];
        // The name of a type must come between the two.
        strings.extend(address_space.map(|_| globals.string(b"void*")));
        let info = self.add(globals, Clspv::ArgumentInfo, &strings, address_space.as_slice(), None);
        self.add_for_kernel(globals, op, function, words, Some(info));
    }

    pub fn finish(self) -> Vec<Global> {
        self.instructions
    }
}
