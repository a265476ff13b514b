//! The tables, a file for each family. A row is an arm of a `match`, and is shared by the instructions
//! that mean the same.

mod bits;
mod conversions;
mod floats;
mod geometry;
mod integers;
mod math;
mod packing;
mod relations;
mod vectors;

use crate::loops::{Row, Signature};
use crate::{Accuracy, Opcode};

mod prelude {
    pub use spiracle_grammar::{GlslOp as Gl, Op, OpenClOp as Cl};

    pub use crate::Opcode::{self, Core, Glsl, OpenCl};
    pub use crate::Undefined::*;
    pub(crate) use crate::format::Sign::{self, Signed, Unsigned};
    pub use crate::loops::{Row, Signature};
    pub(crate) use crate::outcome::{Checked, Outcome};
}

type Table = fn(Opcode, &Signature<'_>) -> Option<Row>;

const TABLES: [(Table, Accuracy); 14] = [
    (integers::arithmetic, Accuracy::Exact),
    (bits::all, Accuracy::Exact),
    (relations::of_integers, Accuracy::Exact),
    (conversions::of_integers, Accuracy::Exact),
    (integers::functions, Accuracy::Exact),
    (vectors::all, Accuracy::Exact),
    (packing::bitcasts, Accuracy::Exact),
    (floats::arithmetic, Accuracy::CorrectlyRounded),
    (relations::of_floats, Accuracy::CorrectlyRounded),
    (conversions::of_floats, Accuracy::CorrectlyRounded),
    (floats::parts, Accuracy::CorrectlyRounded),
    (math::all, Accuracy::Approximate),
    (geometry::all, Accuracy::Approximate),
    (packing::of_floats, Accuracy::Approximate),
];

pub fn find(opcode: Opcode, signature: &Signature<'_>) -> Option<(Row, Accuracy)> {
    TABLES.iter().find_map(|&(table, accuracy)| Some((table(opcode, signature)?, accuracy)))
}
