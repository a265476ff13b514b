//! Arm's data graphs: their outline, their inputs and outputs, and their entry points.

use spiracle_binary::{Id, Instruction};
use spiracle_grammar::{Capability, Op, StorageClass, is_extended};
use spiracle_model::Ty;
use spiracle_model::want::I32;
use spiracle_support::{HashMap, HashSet};

use crate::fault::{Amend, Check, Faults};
use crate::{Context, Inst};

#[derive(Default)]
struct Graphs<'c> {
    /// The type of the graph that is open.
    open: Option<Ty<'c>>,
    previous: Op,
    /// The elements of each input and output that are taken; `None` for all of it.
    ports: HashMap<(Op, u64), HashSet<Option<u64>>>,
    names: HashSet<String>,
    constants: HashSet<u32>,
}

pub fn check(cx: &Context<'_>, faults: &mut Faults) {
    if !cx.has(Capability::GraphARM) {
        return;
    }
    let (mut graphs, mut has_begun) = (Graphs::default(), false);
    for instruction in cx.declarations() {
        let i = Inst::new(cx, instruction, None);
        has_begun |= (Op::GraphEntryPointARM..=Op::GraphEndARM).contains(&i.op);
        if has_begun && !matches!(i.op, Op::Line | Op::NoLine) && !cx.is_non_semantic(instruction) {
            faults.at(instruction.index(), graphs.step(&i));
            graphs.previous = i.op;
        } else if i.op == Op::GraphConstantARM && !graphs.constants.insert(i.input(0)) {
            faults
                .at(instruction.index(), Err(fault!("another graph constant has the same GraphConstantID")));
        }
    }
    if graphs.open.is_some() {
        faults.add(Err(fault!("the last graph has no OpGraphEndARM")));
    } else if graphs.names.is_empty() {
        faults.add(Err(fault!("a module with the capability GraphARM needs an OpGraphEntryPointARM")));
    }
}

impl<'c> Graphs<'c> {
    fn step(&mut self, i: &Inst<'c>) -> Check {
        let Some(graph) = self.open else {
            return match i.op {
                Op::GraphEntryPointARM => self.entry_point(i, i.raw),
                Op::GraphARM => {
                    (self.open, self.ports) = (Some(i.ty), HashMap::default());
                    ensure!(i.ty.op == Op::TypeGraphARM, "the result type must be an OpTypeGraphARM");
                    Ok(())
                }
                _ => fail!("after the functions, this instruction can only be inside a graph"),
            };
        };
        let inputs = graph.input::<u32>(0) as usize;
        match i.op {
            Op::GraphEndARM => {
                self.open = None;
                ensure!(self.previous == Op::GraphSetOutputARM, "a graph must end by setting its outputs");
            }
            Op::GraphSetOutputARM => self.port(i, 1, graph.parts(1).skip(inputs), i.type_of(0))?,
            Op::GraphInputARM => {
                ensure!(
                    matches!(self.previous, Op::GraphARM | Op::GraphInputARM),
                    "inputs must come first in a graph"
                );
                self.port(i, 0, graph.parts(1).take(inputs), i.ty)?;
            }
            op => {
                ensure!(
                    is_extended(op) || op == Op::CompositeExtract,
                    "this instruction cannot be in a graph"
                );
                forbid!(self.previous == Op::GraphSetOutputARM, "outputs must come last in a graph");
            }
        }
        Ok(())
    }

    /// Checks an input or an output, whose index is the operand `at`.
    fn port(
        &mut self,
        i: &Inst<'c>,
        at: usize,
        mut ports: impl Iterator<Item = Ty<'c>>,
        value: Ty<'c>,
    ) -> Check {
        i.takes_all(at, I32)?;
        if i.cx.is_vulkan {
            let vuid =
                if at == 0 { vuid!("OpGraphInputARM-09931") } else { vuid!("OpGraphSetOutputARM-09932") };
            i.takes_all(at, I32.constant()).vuid(vuid)?;
        }
        let Some(index) = i.constant(at) else { return Ok(()) };
        let Some(mut port) = ports.nth(index as usize) else {
            fail!("the graph's type has no place for the index {index}")
        };
        let (is_element, element) = (i.count() > at + 1, i.constant(at + 1));
        if is_element {
            ensure!(port.is_array(), "{port} is not an array, so there can be no element index");
            forbid!(
                port.length != 0 && element >= Some(port.length.into()),
                "the element index is out of the bounds of {port}"
            );
            port = port.element();
        }
        ensure!(value == port, "the graph's type has {port} here, not {value}");
        let taken = self.ports.entry((i.op, index)).or_default();
        let is_free = if is_element {
            !taken.contains(&None) && (element.is_none() || taken.insert(element))
        } else {
            taken.is_empty() && taken.insert(None)
        };
        ensure!(is_free, "the index {index} is already taken");
        Ok(())
    }

    fn entry_point(&mut self, i: &Inst<'c>, instruction: Instruction<'c>) -> Check {
        let (cx, (name, interface)) = (i.cx, instruction.string(1));
        ensure!(self.names.insert(name), "another graph entry point has the same name");
        i.refers_to(0, Op::GraphARM)?;
        let ports = i.type_of(0).parts(1);
        ensure!(ports.len() == interface.len(), "the interface must list {} variables", ports.len());
        for (port, variable) in ports.zip(interface.iter().copied().map(Id)) {
            ensure!(
                cx.op_of(variable) == Op::Variable
                    && cx.type_of(variable).storage_class() == Some(StorageClass::UniformConstant)
                    && cx.data_type(variable) == port,
                "{variable} must be a UniformConstant variable of {port}"
            );
        }
        Ok(())
    }
}
