//! The arguments that an indirect call passes `byval`. No callee's header says so for it, and an
//! instruction has no room for attributes, so they are kept as an attachment of the call.

use crate::{ConstantData, Metadata, Module, Node, Origin, Type};

/// No name of a real attachment has a space.
const KIND: &str = "byval arguments";

impl Module {
    /// `copied` has the position of each such argument, and the type that it points to.
    #[inline]
    pub(crate) fn note_copied_arguments(&mut self, call: &mut Origin, copied: &[(u32, Type)]) {
        if copied.is_empty() {
            return;
        }
        let pair = |&(position, ty): &(u32, Type)| {
            [(Type::I32, ConstantData::Bits(position.into())), (ty, ConstantData::Undefined)]
        };
        let node = |(ty, data)| {
            Some(self.metadata.nodes_mut().push(Node::Constant(self.constants.intern(ty, data))))
        };
        let members = copied.iter().flat_map(pair).map(node).collect();
        let list = self.metadata.nodes_mut().push(Node::Tuple(members));
        let kind = self.metadata.kind(KIND.as_bytes());
        self.metadata.attach(&mut call.attachments, kind, list);
    }

    /// The position of each argument that an indirect call passes `byval`, and the type that it points to.
    pub fn copied_arguments(&self, call: Origin) -> Vec<(u32, Type)> {
        let members = self.metadata.attached(call.attachments, KIND).map(|list| self.metadata.members(list));
        let constant = |member: Option<Metadata>| self.metadata.constant(member?);
        let argument = |&[position, ty]: &[Option<Metadata>; 2]| {
            Some((self.constants.bits(constant(position)?)? as u32, self.constants.type_of(constant(ty)?)))
        };
        members.unwrap_or_default().as_chunks().0.iter().filter_map(argument).collect()
    }
}
