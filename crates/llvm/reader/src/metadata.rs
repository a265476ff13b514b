//! Metadata nodes, and the lists that attach them to instructions and globals.

use std::sync::Arc;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, entity_impl};
use spiracle_support::{HashMap, Position};

use crate::Constant;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Metadata(u32);
entity_impl!(Metadata, "!");

impl Metadata {
    /// A node that is not kept.
    pub(crate) const OTHER: Self = Self(u32::MAX - 1);
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    String(Box<str>),
    Constant(Constant),
    Tuple(Box<[Option<Metadata>]>),
    Location {
        position: Position,
        scope: Option<Metadata>,
    },
    /// A subprogram or a lexical block.
    Scope {
        file: Option<Metadata>,
    },
    File {
        name: Option<Metadata>,
        directory: Option<Metadata>,
    },
    /// A local variable of the source.
    Variable {
        name: Option<Metadata>,
    },
    /// Other debug information, which is not kept.
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Kind(u32);
entity_impl!(Kind, "kind");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Link(u32);
entity_impl!(Link, "link");

/// The head of a linked list of nodes, each under a name such as `nontemporal`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Attachments(PackedOption<Link>);

impl Attachments {
    #[inline]
    pub fn is_empty(self) -> bool {
        self.0.is_none()
    }

    pub(crate) fn starts_at(self, link: usize) -> bool {
        self.0.expand() == Some(Link(link as u32))
    }

    #[inline]
    pub(crate) fn renumbered(self, links: &[Self]) -> Self {
        self.0.expand().map_or(self, |link| links[link.0 as usize])
    }
}

#[derive(Clone, Debug, Default)]
pub struct MetadataTable {
    /// Debug information has many, so the copies of a module share them until one adds its own.
    pub(crate) nodes: Arc<PrimaryMap<Metadata, Node>>,
    pub(crate) named: HashMap<Box<[u8]>, Vec<Metadata>>,
    kinds: HashMap<Box<[u8]>, Kind>,
    pub(crate) links: PrimaryMap<Link, (Kind, Metadata, Attachments)>,
}

// Kinds that the readers make up. No text can spell them.
const DECLARED: &str = "#dbg_declare";
const PARAMETER_NAMES: &str = "#parameter names";

/// Whether attachments of this name only inform an optimizer. They are frequent, and are not kept.
pub(crate) fn is_hint(kind: &[u8]) -> bool {
    matches!(kind, b"tbaa" | b"tbaa.struct" | b"range" | b"noundef" | b"nonnull" | b"prof")
}

impl MetadataTable {
    /// A reference to a node that the file never defines reads as [`Node::Other`].
    pub fn node(&self, metadata: Metadata) -> &Node {
        self.nodes.get(metadata).unwrap_or(&Node::Other)
    }

    /// The nodes of a list such as `!spirv.ExecutionMode`.
    pub fn named(&self, name: &str) -> Option<&[Metadata]> {
        self.named.get(name.as_bytes()).map(Vec::as_slice)
    }

    /// The members of a tuple. Any other node has none.
    pub fn members(&self, metadata: Metadata) -> &[Option<Metadata>] {
        if let Node::Tuple(members) = self.node(metadata) { members } else { &[] }
    }

    pub fn string(&self, metadata: Metadata) -> Option<&str> {
        if let Node::String(text) = self.node(metadata) { Some(text) } else { None }
    }

    pub fn constant(&self, metadata: Metadata) -> Option<Constant> {
        if let Node::Constant(constant) = self.node(metadata) { Some(*constant) } else { None }
    }

    /// The node attached under the name `kind`.
    #[inline]
    pub fn attached(&self, mut list: Attachments, kind: &str) -> Option<Metadata> {
        let mut link = list.0.expand()?;
        let wanted = *self.kinds.get(kind.as_bytes())?;
        while self.links[link].0 != wanted {
            list = self.links[link].2;
            link = list.0.expand()?;
        }
        Some(self.links[link].1)
    }

    /// The file and the position of a `!dbg` location.
    pub fn location(&self, location: Metadata) -> Option<(Metadata, Position)> {
        let &Node::Location { position, scope } = self.node(location) else { return None };
        let &Node::Scope { file } = self.node(scope?) else { return None };
        Some((file?, position))
    }

    /// What the source calls the variable that an `alloca` holds.
    pub fn variable_name(&self, attachments: Attachments) -> Option<&str> {
        let &Node::Variable { name } = self.node(self.attached(attachments, DECLARED)?) else { return None };
        self.string(name?)
    }

    /// Keeps a `#dbg_declare` as an attachment of the pointer that it describes.
    pub(crate) fn declare(&mut self, pointer: &mut Attachments, variable: Metadata) {
        let kind = self.kind(DECLARED.as_bytes());
        self.attach(pointer, kind, variable);
    }

    /// A tuple with the name of each parameter of a function, unless all have only numbers.
    pub fn parameter_names(&self, function: Attachments) -> Option<Metadata> {
        self.attached(function, PARAMETER_NAMES)
    }

    pub(crate) fn name_parameters(&mut self, function: &mut Attachments, names: Vec<Option<Box<str>>>) {
        if names.iter().all(Option::is_none) {
            return;
        }
        let nodes = self.nodes_mut();
        let members = names.into_iter().map(|name| Some(nodes.push(Node::String(name?)))).collect();
        let tuple = nodes.push(Node::Tuple(members));
        let kind = self.kind(PARAMETER_NAMES.as_bytes());
        self.attach(function, kind, tuple);
    }

    pub fn file_path(&self, file: Metadata) -> Option<String> {
        let &Node::File { name, directory } = self.node(file) else { return None };
        let name = self.string(name?)?;
        Some(match directory.and_then(|directory| self.string(directory)) {
            Some(directory) if !directory.is_empty() && !name.starts_with('/') => {
                format!("{directory}/{name}")
            }
            _ => name.to_owned(),
        })
    }

    pub(crate) fn nodes_mut(&mut self) -> &mut PrimaryMap<Metadata, Node> {
        Arc::make_mut(&mut self.nodes)
    }

    pub(crate) fn kind(&mut self, name: &[u8]) -> Kind {
        let next = Kind(self.kinds.len() as u32);
        *self.kinds.entry_ref(name).or_insert(next)
    }

    /// Adds the links of `copy` past the first `shared`, and gives the list that each of its links heads here.
    pub(crate) fn merge_links(
        &mut self,
        copy: &Self,
        shared: usize,
        moved: impl Fn(Metadata) -> Metadata,
    ) -> Vec<Attachments> {
        let mut names: Vec<_> = copy.kinds.iter().collect();
        names.sort_by_key(|(_, kind)| kind.0);
        let kinds: Vec<Kind> = names.into_iter().map(|(name, _)| self.kind(name)).collect();
        let mut lists: Vec<_> = copy.links.keys().take(shared).map(|link| Attachments(link.into())).collect();
        for &(kind, node, rest) in copy.links.values().skip(shared) {
            let mut list = rest.renumbered(&lists);
            self.attach(&mut list, kinds[kind.0 as usize], moved(node));
            lists.push(list);
        }
        lists
    }

    pub(crate) fn attach(&mut self, list: &mut Attachments, kind: Kind, node: Metadata) {
        list.0 = self.links.push((kind, node, *list)).into();
    }
}
