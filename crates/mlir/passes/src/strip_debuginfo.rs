//! `--strip-debuginfo`: makes every location unknown, which drops the names and lines that ride in them.

use spiracle_ir::LocationData;

use crate::prelude::*;

pub fn run(ir: &mut Ir, root: Op) {
    // The place in the text stays, for the errors of later passes.
    let unknown = Some(ir.location_attr(LocationData::Unknown));
    for op in scope::deep_ops(ir, root) {
        ir.set_location(op, ir.location(op).with_attr(unknown));
        for block in scope::blocks(ir, op).collect::<Vec<_>>() {
            for index in 0..ir.arguments(block).len() {
                ir.set_argument_location(block, index, ir.argument_location(block, index).with_attr(unknown));
            }
        }
    }
}
