//! Decides whether two inputs mean the same type, though they name it differently or it is recursive.

use spiracle_grammar::{is_constant, is_type};
use spiracle_ssa::{Global, Globals, Operand, Type};
use spiracle_support::{HashMap, HashSet};

/// Sets of globals that are to become one.
#[derive(Default)]
pub struct Unifier {
    /// A step toward the one that stands for a set.
    toward: HashMap<Global, Global>,
}

impl Unifier {
    pub fn representative(&self, mut global: Global) -> Global {
        while let Some(&next) = self.toward.get(&global) {
            global = next;
        }
        global
    }

    /// Makes `loser` stand for `winner`.
    pub fn replace(&mut self, loser: Global, winner: Global) {
        let [loser, winner] = [loser, winner].map(|global| self.representative(global));
        if loser != winner {
            self.toward.insert(loser, winner);
        }
    }

    /// If two types are the same but for names, makes them one, with all their parts.
    pub fn unify(&mut self, globals: &Globals, one: Type, other: Type) -> bool {
        let Some(pairs) = self.matching_parts(globals, one, other) else { return false };
        for pair in pairs {
            // The earlier input's stays, which also keeps every chain of steps short.
            let [one, other] = pair.map(|global| self.representative(global));
            self.replace(one.max(other), one.min(other));
        }
        true
    }

    /// A pair that is met again is taken to match, which ends the walk round a recursive type.
    fn matching_parts(&self, globals: &Globals, one: Type, other: Type) -> Option<Vec<[Global; 2]>> {
        let mut pairs = Vec::new();
        let mut seen = HashSet::default();
        let mut pending = vec![[one.0, other.0]];
        while let Some(pair) = pending.pop() {
            let pair = pair.map(|global| self.representative(global));
            if pair[0] == pair[1] || !seen.insert(pair) {
                continue;
            }
            let [one, other] = pair.map(|global| globals.get(global));
            let literals_agree =
                |(one, other): (&Operand, &Operand)| one.as_literal::<u32>() == other.as_literal();
            let is_match = (is_type(one.op) || is_constant(one.op))
                && (one.op, one.attached.decorations) == (other.op, other.attached.decorations)
                && one.operands.len() == other.operands.len()
                && one.operands.iter().zip(other.operands).all(literals_agree);
            if !is_match {
                return None;
            }
            pending.extend(one.globals().zip(other.globals()).map(<[Global; 2]>::from));
            pairs.push(pair);
        }
        Some(pairs)
    }
}
