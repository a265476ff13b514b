//! The signature and body that function-like ops share.

use super::Printer;
use crate::{Attr, Op, SYMBOL_NAME};

impl Printer<'_> {
    /// ` @name`, if the op has one.
    pub fn symbol_name(&mut self, op: Op) -> &mut Self {
        match self.ir.symbol_name(op) {
            Some(name) => self.text(" ").symbol(name),
            None => self,
        }
    }

    /// ` @name(arguments) -> results`.
    pub fn function_signature(&mut self, op: Op) -> &mut Self {
        let ir = self.ir;
        let (inputs, results) = ir.signature(op).unwrap_or_default();
        let [of_inputs, of_results] = ["arg_attrs", "res_attrs"].map(|name| ir.array_of(op, name));
        self.symbol_name(op).text("(").list(inputs.iter().enumerate(), |printer, (index, &ty)| {
            match ir.body(op) {
                Some(entry) => printer.argument(entry, index, of_inputs.get(index).copied()),
                None => printer.ty(ty).argument_attributes(of_inputs.get(index).copied()),
            }
        });
        self.text(")");
        match *results {
            [] => self,
            [only]
                if ir.as_function(only).is_none()
                    && of_results.iter().all(|&attrs| attrs == Attr::EMPTY_DICTIONARY) =>
            {
                self.text(" -> ").ty(only)
            }
            _ => self
                .text(" -> (")
                .list(results.iter().enumerate(), |printer, (index, &ty)| {
                    printer.ty(ty).argument_attributes(of_results.get(index).copied())
                })
                .text(")"),
        }
    }

    /// What follows the signature: the attributes that are not `placed` elsewhere, and the body.
    pub fn function_body(&mut self, op: Op, placed: &[&str]) {
        self.keyword_attributes(
            op,
            &[&[SYMBOL_NAME, "function_type", "arg_attrs", "res_attrs"], placed].concat(),
        );
        if let Some(region) = self.ir.body(op).and_then(|entry| self.ir.parent_region(entry)) {
            self.text(" ").region(region, false);
        }
    }
}
