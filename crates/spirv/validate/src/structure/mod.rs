//! The rules that every instruction obeys: its place, its ids, its requirements and its control flow.

mod cfg;
mod environment;
mod ids;
mod layout;
mod requirements;
mod structured;

use spiracle_binary::operands::{self, Operand};
use spiracle_binary::{Id, Instruction};
use spiracle_grammar::{Category, Enumerant, Op, OperandKind, Quantifier};
use spiracle_model::{Def, Function};

use crate::fault::{Amend, Check, Faults, Nature};
use crate::instructions;
use crate::{Context, Inst};
use cfg::Flow;

/// Checks the outline and the ids of everything outside functions, and says whether the module is
/// sound enough to go on.
pub fn check_declarations(cx: &Context<'_>, faults: &mut Faults) -> bool {
    if !faults.add(layout::header(cx)) || !faults.add(layout::sections(cx)) {
        return false;
    }
    let mut checker = Checker::new(cx);
    // The rules of an opcode may walk through types, which ends only if ids are declared in order.
    let mut is_sound = true;
    for instruction in cx.declarations() {
        is_sound &= checker.operands(&Inst::new(cx, instruction, None));
    }
    environment::check(cx, faults);
    faults.append(checker.faults);
    is_sound
}

/// The rules of the opcodes outside functions.
pub fn check_declared_opcodes(cx: &Context<'_>) -> Faults {
    let mut faults = Faults::default();
    for instruction in cx.declarations() {
        let check = instructions::check(&Inst::new(cx, instruction, None));
        faults.at(instruction.index(), check.nature(Nature::OfOperands));
    }
    faults
}

/// How an opcode can be checked without the grammar.
#[derive(Clone, Copy, Default)]
struct Shortcut {
    /// The module meets the opcode's own requirement.
    is_allowed: bool,
    /// With this many operands, all are plain ids.
    least_ids: u8,
    most_ids: u16,
}

impl Shortcut {
    fn of(op: Op) -> Self {
        // No count of operands suits an unknown opcode.
        let Some(entry) = op.entry() else { return Self { least_ids: 1, ..Self::default() } };
        let specs = entry.inputs();
        let least = specs.iter().filter(|spec| spec.quantifier == Quantifier::One).count();
        let ids = specs.iter().take_while(|spec| spec.kind == OperandKind::IdRef);
        let most = ids.map(|spec| if spec.quantifier == Quantifier::Any { u16::MAX } else { 1 });
        Self { is_allowed: true, least_ids: least as u8, most_ids: most.fold(0, u16::saturating_add) }
    }
}

/// Opcodes below this are the core ones, which make up nearly all of a module.
const CORE_OPCODES: usize = 512;

/// Checks instructions in order. One serves many functions in turn.
pub struct Checker<'c> {
    cx: &'c Context<'c>,
    faults: Faults,
    shortcuts: [Shortcut; CORE_OPCODES],
    cfg: Option<Flow>,
    block: u32,
    /// The index of the current block's label.
    block_start: u32,
    /// The globals that the current function uses.
    used: Vec<Id>,
    /// By global, the last function that used it.
    last_user: Vec<Id>,
}

impl<'c> Checker<'c> {
    pub fn new(cx: &'c Context<'c>) -> Self {
        Self {
            cx,
            faults: Faults::default(),
            shortcuts: [Shortcut::default(); CORE_OPCODES],
            cfg: None,
            block: Def::NO_BLOCK,
            block_start: u32::MAX,
            used: Vec::new(),
            last_user: vec![Id(0); cx.globals.len()],
        }
    }

    /// Returns a function's faults and the globals that it uses.
    pub fn function(&mut self, function: &'c Function) -> (Faults, Vec<Id>) {
        let cx = self.cx;
        let has_blocks = layout::outline(cx, function, &mut self.faults);
        self.cfg = if has_blocks { Flow::check(cx, function, &mut self.faults) } else { None };
        (self.block, self.block_start) = (Def::NO_BLOCK, function.range.start);
        for instruction in cx.module.instructions_in(function.range.clone()) {
            if instruction.op() == Op::Label {
                (self.block, self.block_start) = (self.block.wrapping_add(1), instruction.index().0);
            }
            let i = Inst::new(cx, instruction, Some(function));
            if self.operands(&i) {
                self.opcode_rules(&i);
            }
        }
        (std::mem::take(&mut self.faults), std::mem::take(&mut self.used))
    }

    #[inline]
    fn opcode_rules(&mut self, i: &Inst<'c>) {
        let mut check = instructions::check(i);
        if i.op == Op::Phi && check.is_ok() {
            check = self.cfg.as_mut().map_or(Ok(()), |cfg| cfg.phi(i, self.block));
        }
        self.faults.at(i.raw.index(), check.nature(Nature::OfOperands));
    }

    /// Checks the form and the ids of an instruction, and says whether its opcode's rules can run.
    #[inline]
    fn operands(&mut self, i: &Inst<'c>) -> bool {
        let shortcut = match self.shortcuts.get(i.op.0 as usize) {
            Some(&shortcut) if shortcut.is_allowed => shortcut,
            _ => self.first_sight(i.raw),
        };
        let mut check = self.result(i);
        if (shortcut.least_ids.into()..=shortcut.most_ids.into()).contains(&i.count()) {
            for (at, &word) in i.inputs.iter().enumerate() {
                check = check.and_then(|()| self.id_operand(i, at, Id(word)));
            }
        } else {
            check = check.and_then(|()| self.walk_operands(i));
        }
        self.faults.at(i.raw.index(), check)
    }

    #[inline(never)]
    fn first_sight(&mut self, instruction: Instruction<'c>) -> Shortcut {
        let op = instruction.op();
        let is_allowed = self.faults.at(instruction.index(), requirements::opcode(self.cx, op));
        let shortcut = Shortcut { is_allowed, ..Shortcut::of(op) };
        if let Some(slot) = self.shortcuts.get_mut(op.0 as usize) {
            *slot = shortcut;
        }
        shortcut
    }

    #[inline(never)]
    fn walk_operands(&mut self, i: &Inst<'c>) -> Check {
        let mut check = Ok(());
        let form = operands::walk(
            i.raw,
            self.cx.module,
            #[inline(always)]
            |operand| {
                if check.is_ok() {
                    check = self.operand(i, operand);
                }
            },
        );
        check?;
        form.map_err(|malformed| fault!("{malformed}"))
    }

    #[inline(always)]
    fn operand(&mut self, i: &Inst<'c>, operand: Operand<'c>) -> Check {
        match operand.kind {
            OperandKind::IdRef => self.id_operand(i, operand.at, Id(operand.words[0])),
            OperandKind::LiteralInteger | OperandKind::LiteralExtInstInteger => Ok(()),
            _ => self.other_operand(i, operand),
        }
    }

    #[inline(never)]
    fn other_operand(&mut self, i: &Inst<'c>, Operand { kind, at, words }: Operand<'c>) -> Check {
        let aside = match kind.category() {
            Category::Id => {
                self.id_operand(i, at, Id(words[0]))?;
                instructions::synchronization::operand(i, kind, at, &mut self.faults);
                Ok(())
            }
            Category::ValueEnum | Category::BitEnum => requirements::enumerant(i, kind, words[0]),
            _ => Ok(()),
        };
        self.faults.at(i.raw.index(), aside);
        Ok(())
    }
}
