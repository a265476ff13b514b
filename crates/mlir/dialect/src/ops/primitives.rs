//! What geometry and mesh shaders emit.

use spiracle_grammar::StorageClass;

use super::prelude::*;

rows! {
    Form::EMPTY => EmitVertex, EndPrimitive;
    SET_OUTPUTS => EXT.SetMeshOutputs = SetMeshOutputsEXT;
    EMIT_TASKS => EXT.EmitMeshTasks = EmitMeshTasksEXT;
}

const SET_OUTPUTS: Form = Form {
    operands: &[one("vertex_count", &UNSIGNED32), one("primitive_count", &UNSIGNED32)],
    syntax: Syntax::Template("$operands$attrs : type(operands)"),
    ..Form::EMPTY
};

const EMIT_TASKS: Form = Form {
    operands: &[
        one("x", &UNSIGNED32),
        one("y", &UNSIGNED32),
        one("z", &UNSIGNED32),
        optional("payload", &POINTER),
    ],
    traits: Traits::TERMINATOR,
    verify: Some(|&Verifier { ir, .. }, op| {
        let payload = ir.operands(op).get(3).and_then(|&payload| ir.as_pointer(ir.type_of(payload)));
        let is_valid = payload.is_none_or(|(_, storage)| storage == StorageClass::TaskPayloadWorkgroupEXT);
        require!(
            ir,
            op,
            is_valid,
            "payload must be a variable with a storage class of TaskPayloadWorkgroupEXT"
        );
        Ok(())
    }),
    ..SET_OUTPUTS
};
