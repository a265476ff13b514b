//! Keeps apart the names that a client or a driver looks functions up by.

use spiracle_grammar::Decoration;
use spiracle_ssa::Module;
use spiracle_support::HashSet;

use crate::Input;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Renamed {
    /// The index of its input.
    pub input: usize,
    pub old: String,
    pub new: String,
}

/// The first of a name keeps it. The others get a number, which counts up over all inputs.
pub fn separate_entry_points(inputs: &mut [Input]) -> Vec<Renamed> {
    let all = inputs.iter().flat_map(|input| &input.module.entry_points);
    let wanted: HashSet<_> = all.map(|entry| (entry.model, entry.name.clone())).collect();
    let mut taken = HashSet::default();
    let mut renamed = Vec::new();
    let mut counter = 0;
    for (input, Input { module, .. }) in inputs.iter_mut().enumerate() {
        for entry in
            module.entry_points.iter_mut().filter(|entry| !taken.insert((entry.model, entry.name.clone())))
        {
            let old = String::from_utf8_lossy(&entry.name).into_owned();
            let is_taken = |name: &String| wanted.contains(&(entry.model, name.clone().into_bytes()));
            let new = numbered(&old, &mut counter, is_taken);
            entry.name = new.clone().into_bytes();
            renamed.push(Renamed { input, old, new });
        }
    }
    renamed
}

/// OpenCL drivers make symbols of debug names, so two functions must not share one. An entry point or a
/// linkable function has the first claim.
pub fn separate_functions(module: &mut Module) {
    let entry_points: HashSet<_> = module.entry_points.iter().map(|entry| entry.function).collect();
    let mut named = Vec::new();
    for head in module.functions.iter().map(|function| function.head) {
        let attached = module.globals.get(head).attached;
        let is_public = entry_points.contains(&head)
            || module.globals.has_decoration(attached.decorations, Decoration::LinkageAttributes);
        named.extend(module.globals.name(attached.names).map(|name| (is_public, head, name)));
    }
    named.sort_by_key(|&(is_public, ..)| !is_public);
    let wanted: HashSet<&String> = named.iter().map(|(.., name)| name).collect();
    let mut taken = HashSet::default();
    let mut counter = 0;
    for (_, head, old) in named.iter().filter(|(.., name)| !taken.insert(name)) {
        let new = numbered(old, &mut counter, |candidate| wanted.contains(candidate));
        module.attached_mut(*head).names = module.globals.names_of(&new);
    }
}

fn numbered(name: &str, counter: &mut u32, is_taken: impl Fn(&String) -> bool) -> String {
    loop {
        *counter += 1;
        let candidate = format!("{name}_{counter}");
        if !is_taken(&candidate) {
            return candidate;
        }
    }
}
