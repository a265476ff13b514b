//! The table of everything outside function bodies, and how several threads add to it.
//!
//! While functions are changed in parallel the table is frozen, and each function gets a fork: a view
//! of the frozen table with a private end. The forks are then taken in, in the order of the functions,
//! so no thread waits for a lock and no handle depends on the threads' timing.

use std::hash::BuildHasher;
use std::sync::Arc;

use cranelift_entity::EntityRef;
use foldhash::fast::FixedState;
use hashbrown::HashTable;
use spiracle_support::parallel;

use crate::instruction::Arena;
use crate::{Function, Global, Instruction, Notes, Operand, Type};

/// What makes two interned instructions the same. Names and places do not count.
fn key<'a>(one: Instruction<'a>) -> (u32, Option<Type>, &'a [Operand], Notes) {
    (one.op.0, one.ty, one.operands, one.attached.decorations)
}

fn hash(instruction: Instruction<'_>) -> u64 {
    FixedState::default().hash_one(key(instruction))
}

#[derive(Clone, Debug, Default)]
struct Table {
    arena: Arena,
    /// Indices into the arena.
    interned: HashTable<u32>,
}

impl Table {
    fn find(&self, hash: u64, wanted: Instruction<'_>) -> Option<usize> {
        let found = self.interned.find(hash, |&index| key(self.arena.get(index as usize)) == key(wanted));
        found.map(|&index| index as usize)
    }

    fn insert(&mut self, index: usize, its_hash: u64) {
        self.interned.insert_unique(its_hash, index as u32, |&other| hash(self.arena.get(other as usize)));
    }
}

/// The globals of a module. One that nothing uses or [lists](crate::Module::declarations) is not written.
#[derive(Clone, Debug, Default)]
pub struct Globals {
    /// Only a fork has this. Its own handles come after those of the frozen table.
    frozen: Option<Arc<Table>>,
    own: Table,
}

impl Globals {
    #[inline]
    fn first_own(&self) -> usize {
        self.frozen.as_ref().map_or(0, |frozen| frozen.arena.len())
    }

    /// The length for a table indexed by globals.
    #[inline]
    pub fn count(&self) -> usize {
        self.first_own() + self.own.arena.len()
    }

    /// Every global that there is now, whether or not the module lists or uses it.
    pub fn handles(&self) -> impl Iterator<Item = Global> + use<> {
        (0..self.count()).map(Global::new)
    }

    #[inline]
    pub fn get(&self, global: impl Into<Global>) -> Instruction<'_> {
        let index = global.into().index();
        match &self.frozen {
            Some(frozen) if index < frozen.arena.len() => frozen.arena.get(index),
            _ => self.own.arena.get(index - self.first_own()),
        }
    }

    /// A new global with an identity of its own, such as a variable or a specialization constant.
    pub fn add(&mut self, instruction: Instruction<'_>) -> Global {
        Global::new(self.first_own() + self.own.arena.push(instruction))
    }

    /// The one global with this opcode, type, operands and decorations.
    pub fn intern(&mut self, instruction: Instruction<'_>) -> Global {
        let hash = hash(instruction);
        self.find_hashed(hash, instruction).unwrap_or_else(|| {
            let index = self.own.arena.push(instruction);
            self.own.insert(index, hash);
            Global::new(self.first_own() + index)
        })
    }

    /// What [`Self::intern`] would give, unless it would have to add it.
    pub fn find(&self, instruction: Instruction<'_>) -> Option<Global> {
        self.find_hashed(hash(instruction), instruction)
    }

    #[inline]
    fn find_hashed(&self, hash: u64, instruction: Instruction<'_>) -> Option<Global> {
        let frozen = self.frozen.as_ref().and_then(|frozen| frozen.find(hash, instruction));
        frozen.or_else(|| Some(self.first_own() + self.own.find(hash, instruction)?)).map(Global::new)
    }

    /// Lets [`Self::intern`] find a global that was added, unless it already finds an equal one.
    /// Returns the one that it finds from now on.
    pub(crate) fn offer(&mut self, global: Global) -> Global {
        debug_assert!(self.frozen.is_none());
        let instruction = self.own.arena.get(global.index());
        let hash = hash(instruction);
        self.own.find(hash, instruction).map(Global::new).unwrap_or_else(|| {
            self.own.insert(global.index(), hash);
            global
        })
    }

    pub(crate) fn forget_interned(&mut self) {
        self.own.interned.clear();
    }

    /// For changes in place, which a fork cannot make.
    pub(crate) fn arena_mut(&mut self) -> &mut Arena {
        debug_assert!(self.frozen.is_none());
        &mut self.own.arena
    }

    /// Runs `job` on each function with a fork of its own, and with the function's position.
    pub fn with_forks<R: Send>(
        &mut self,
        functions: &mut [Function],
        instructions: usize,
        job: impl Fn(usize, &mut Self, &mut Function) -> R + Sync + Send,
    ) -> Vec<R> {
        let frozen = Arc::new(std::mem::take(&mut self.own));
        let run = |number, function: &mut Function| {
            let mut fork = Self { frozen: Some(Arc::clone(&frozen)), own: Table::default() };
            let result = job(number, &mut fork, function);
            (result, fork.own)
        };
        let (results, additions): (Vec<R>, Vec<Table>) =
            parallel::map_mut(functions, instructions, run).into_iter().unzip();
        self.own = Arc::unwrap_or_clone(frozen);
        self.join_forks(additions, functions, instructions);
        results
    }

    /// Takes in what each function's fork added, and gives the function the new handles.
    fn join_forks(&mut self, additions: Vec<Table>, functions: &mut [Function], instructions: usize) {
        let first_new = self.count();
        let handles: Vec<Vec<Global>> =
            additions.into_iter().map(|added| self.take_in(added, first_new)).collect();
        parallel::map_mut(functions, instructions, |number, function| {
            if !handles[number].is_empty() {
                function.map_globals(|global| renumbered(global, first_new, &handles[number]));
            }
        });
    }

    /// Adds what a fork added, and returns the handle that each has here.
    fn take_in(&mut self, mut added: Table, first_new: usize) -> Vec<Global> {
        let mut is_interned = vec![false; added.arena.len()];
        added.interned.iter().for_each(|&index| is_interned[index as usize] = true);
        let mut handles = Vec::with_capacity(is_interned.len());
        for (index, is_interned) in is_interned.into_iter().enumerate() {
            added.arena.map_globals_of(index, |global| renumbered(global, first_new, &handles));
            let instruction = added.arena.get(index);
            handles.push(if is_interned { self.intern(instruction) } else { self.add(instruction) });
        }
        handles
    }
}

#[inline]
fn renumbered(global: Global, first_new: usize, handles: &[Global]) -> Global {
    global.index().checked_sub(first_new).map_or(global, |new| handles[new])
}
