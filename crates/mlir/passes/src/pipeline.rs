//! Passes in order, spelled as MLIR spells them: `builtin.module(spirv.module(cse, inline{...}))`.

use spiracle_ir::verify::verify;
use spiracle_support::suggest;

use crate::options::split_outside_brackets;
use crate::prelude::*;
use crate::{Job, PASSES, all_errors};

/// The anchor that suits every isolated op.
const ANY: &str = "any";

#[derive(Default)]
pub struct Pipeline {
    /// The name of the op that it runs on, if it is particular.
    anchor: Option<String>,
    steps: Vec<Step>,
}

enum Step {
    Pass(&'static str, Job),
    /// Runs on the ops directly inside.
    Nested(Pipeline),
}

impl Pipeline {
    /// Reads `op(steps)`, or bare steps, which run on any op.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut pipeline = Self::parse_steps(text)?;
        Ok(match &mut pipeline.steps[..] {
            [Step::Nested(only)] => std::mem::take(only),
            _ => pipeline,
        })
    }

    pub(crate) fn parse_steps(mut text: &str) -> Result<Self, String> {
        let mut pipeline = Self::default();
        while !text.trim().is_empty() {
            let (step, rest) = split_outside_brackets(text, &[','])?;
            pipeline.add_step(step.trim())?;
            text = rest.strip_prefix(',').unwrap_or(rest);
        }
        Ok(pipeline)
    }

    fn add_step(&mut self, step: &str) -> Result<(), String> {
        let Some(at) = step.find(['(', '{']) else { return self.add(step, "") };
        let (name, bracketed) = (step[..at].trim_end(), &step[at..]);
        let inside = |open, close| bracketed.strip_prefix(open)?.strip_suffix(close);
        match (inside('{', '}'), inside('(', ')')) {
            (Some(options), _) => self.add(name, options),
            (_, Some(steps)) if name == ANY || name.contains('.') => {
                let anchor = (name != ANY).then(|| name.to_owned());
                self.steps.push(Step::Nested(Self { anchor, ..Self::parse_steps(steps)? }));
                Ok(())
            }
            _ => Err(format!("expected 'pass{{options}}' or 'dialect.op(passes)', but found '{step}'")),
        }
    }

    /// Appends a pass. `options` is what a pipeline has between braces.
    pub fn add(&mut self, name: &str, options: &str) -> Result<(), String> {
        let pass = PASSES.iter().find(|pass| pass.name == name).ok_or_else(|| {
            let hint = suggest::did_you_mean(name, PASSES.iter().map(|pass| pass.name));
            format!("'{name}' does not refer to a registered pass or pass pipeline{hint}")
        })?;
        self.steps.push(Step::Pass(pass.name, pass.configure(options)?));
        Ok(())
    }

    /// Transforms `root`, which must be verified, and verifies it after each step. Returns what the
    /// passes report.
    pub fn run(&self, ir: &mut Ir, root: Op) -> Outcome<String> {
        if let Some(anchor) = self.anchor.as_deref().filter(|&anchor| anchor != ir.op_name(root)) {
            let found = ir.op_name(root);
            return Err(vec![
                *ir.error(root, format_args!("can't run '{anchor}' pass manager on '{found}' op")),
            ]);
        }
        let mut report = String::new();
        for step in &self.steps {
            step.run(ir, root, &mut report)?;
            verify(ir, root).map_err(|mut errors| {
                errors.iter_mut().for_each(|error| error.message += &format!(" (after {})", step.title()));
                errors
            })?;
        }
        Ok(report)
    }

    pub(crate) fn run_unverified(&self, ir: &mut Ir, op: Op, report: &mut String) -> Outcome {
        self.steps.iter().try_for_each(|step| step.run(ir, op, report))
    }

    /// The nested pipeline for ops of this name.
    pub(crate) fn nested_for(&self, name: &str) -> Option<&Self> {
        self.steps.iter().find_map(|step| match step {
            Step::Nested(nested) if nested.anchor.as_deref() == Some(name) => Some(nested),
            _ => None,
        })
    }
}

impl Step {
    fn run(&self, ir: &mut Ir, op: Op, report: &mut String) -> Outcome {
        let nested = match self {
            Self::Pass(_, job) => return job(ir, op, report),
            Self::Nested(nested) => nested,
        };
        let is_anchor = |&child: &Op| match &nested.anchor {
            Some(anchor) => anchor == ir.op_name(child),
            None => ir.has_trait(child, Traits::ISOLATED),
        };
        let anchors: Vec<Op> = ir.children(op).filter(is_anchor).collect();
        all_errors(anchors.into_iter().map(|anchor| {
            if ir.has_trait(anchor, Traits::ISOLATED) {
                nested.run_unverified(ir, anchor, report)
            } else {
                Err(vec![*ir.op_error(anchor, "cannot anchor a pipeline, as it is not isolated from above")])
            }
        }))
    }

    fn title(&self) -> String {
        match self {
            Self::Pass(name, _) => format!("the pass '{name}'"),
            Self::Nested(nested) => format!("the passes on '{}'", nested.anchor.as_deref().unwrap_or(ANY)),
        }
    }
}
