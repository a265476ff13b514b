//! Random branches, switches, loops and calls.

use std::collections::BTreeSet;

use super::program::{Value, Writer, emit};
use super::types::{BOOL, I32, Type, join};

impl Writer {
    pub fn control_flow(&mut self) -> Value {
        let ty = Type::any(&mut self.random, 2);
        match self.random.u32(..4) {
            0 => {
                let (condition, arms) =
                    (self.value(&BOOL), ["then", "else"].map(|stem| self.fresh_name(stem)));
                self.line(format!("br {condition}, label %{}, label %{}", arms[0], arms[1]));
                self.merge(&ty, &arms)
            }
            1 => self.switch(&ty),
            2 => self.repeat(&ty),
            _ => self.call(&ty),
        }
    }

    /// Writes the blocks `arms`, and a `phi` of a value from each.
    fn merge(&mut self, ty: &Type, arms: &[String]) -> Value {
        let (end, outer) = (self.fresh_name("end"), self.live.len());
        let edges = join(arms.iter().map(|arm| {
            self.start_block(arm);
            self.statements(1);
            let value = self.value(ty);
            self.line(format!("br label %{end}"));
            self.live.truncate(outer);
            format!("[ {}, %{} ]", value.name, self.block)
        }));
        self.start_block(&end);
        emit!(self, ty, "phi {ty} {edges}")
    }

    fn switch(&mut self, ty: &Type) -> Value {
        let int = Type::integer(&mut self.random);
        let cases: BTreeSet<String> = (0..4).map(|_| int.constant(&mut self.random)).collect();
        // Half the time, the selector is one of the cases.
        let case = self.random.choice(&cases).cloned().unwrap_or_default();
        let selector = emit!(self, int, "select {}, {int} {case}, {}", self.value(&BOOL), self.value(&int));
        let arms: Vec<String> = (0..=cases.len().min(2)).map(|_| self.fresh_name("case")).collect();
        let targets = cases.iter().zip(arms[1..].iter().cycle());
        let targets: String = targets.map(|(case, arm)| format!(" {int} {case}, label %{arm}")).collect();
        self.line(format!("switch {selector}, label %{} [{targets} ]", arms[0]));
        self.merge(ty, &arms)
    }

    /// A loop that carries two values, and exchanges them on the way round.
    fn repeat(&mut self, ty: &Type) -> Value {
        let (first, second, last) = (self.value(ty), self.value(ty), self.below(&I32, 4));
        let [head, latch, end, turn, next] =
            ["loop", "latch", "end", "%turn", "%next"].map(|it| self.fresh_name(it));
        let (entry, fresh) = (self.block.clone(), self.fresh_name("%fresh"));
        self.line(format!("br label %{head}"));
        self.start_block(&head);
        self.line(format!("{turn} = phi i32 [ 0, %{entry} ], [ {next}, %{latch} ]"));
        let newer = emit!(self, ty, "phi {ty} [ {}, %{entry} ], [ {fresh}, %{latch} ]", first.name);
        let older = emit!(self, ty, "phi {ty} [ {}, %{entry} ], [ {}, %{latch} ]", second.name, newer.name);
        self.live.extend([newer, older.clone(), Value { ty: I32, name: turn.clone() }]);
        self.statements(2);
        let value = self.value(ty);
        self.line(format!("br label %{latch}"));
        self.start_block(&latch);
        self.line(format!("{fresh} = freeze {value}"));
        self.line(format!("{next} = add nuw i32 {turn}, 1"));
        let again = emit!(self, BOOL, "icmp ult i32 {turn}, {}", last.name);
        self.line(format!("br {again}, label %{head}, label %{end}"));
        self.start_block(&end);
        older
    }

    fn call(&mut self, ty: &Type) -> Value {
        let callee = self.global(|name| {
            format!(
                "define internal {ty} {name}({ty} %x, i1 %is_first, {ty} %y) noinline {{\n  \
                 %chosen = select i1 %is_first, {ty} %x, {ty} %y\n  ret {ty} %chosen\n}}\n"
            )
        });
        emit!(self, ty, "call {ty} {callee}({}, {}, {})", self.value(ty), self.value(&BOOL), self.value(ty))
    }
}
