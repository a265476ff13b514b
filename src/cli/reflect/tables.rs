//! A reflection as tables for people.

use std::io::Write;

use spiracle::reflection::{Base, Content, Count, EntryPoint, Passing, Reflection, Scalar, Struct, Type};
use spiracle_support::wording::escaped;
use tabwriter::TabWriter;

pub fn of(reflection: &Reflection) -> std::io::Result<Vec<u8>> {
    let mut aligned = Vec::new();
    let mut writer = TabWriter::new(&mut aligned);
    writer.write_all(Tables::of(reflection).as_bytes())?;
    writer.flush()?;
    Ok(aligned)
}

fn passing(passing: &Passing) -> String {
    match passing {
        Passing::Pushed { offset, .. } => format!("push constants at {offset}"),
        Passing::Buffered { set, binding, offset, .. } => format!("binding {set}.{binding} at {offset}"),
        Passing::Sized { specialization_id, element_size, .. } => {
            let unit = if *element_size == 1 { String::new() } else { format!(" / {element_size}") };
            format!("specialization constant {specialization_id}, as its size{unit}")
        }
        Passing::Descriptor { set, binding, .. } => format!("binding {set}.{binding}"),
        other => format!("{other:?}"),
    }
}

fn content(content: &Content) -> String {
    match content {
        Content::Sampler { flags, .. } => format!("a sampler with the flags {flags:#x}"),
        Content::Bytes { hex, .. } => format!("a buffer of zeros but for its first {} bytes", hex.len() / 2),
        other => format!("{other:?}"),
    }
}

/// Titled tables, with a tab between cells.
struct Tables<'a> {
    reflection: &'a Reflection,
    text: String,
}

impl<'a> Tables<'a> {
    fn of(reflection: &'a Reflection) -> String {
        let mut tables = Self { reflection, text: String::new() };
        reflection.entry_points.iter().for_each(|entry| tables.entry_point(entry));
        tables.resources();
        (0..).zip(&reflection.structs).for_each(|(index, one)| tables.structure(index, one));
        tables.text
    }

    fn title(&mut self, title: &str) {
        self.text += if self.text.is_empty() { "" } else { "\n" };
        self.text += &(escaped(title) + "\n");
    }

    /// A column that is empty in every row is left out, and so is a table with no rows.
    fn table<const N: usize>(&mut self, title: Option<&str>, heads: [&str; N], rows: Vec<[String; N]>) {
        if rows.is_empty() {
            return;
        }
        title.into_iter().for_each(|title| self.title(title));
        let shown: Vec<usize> =
            (0..N).filter(|&column| rows.iter().any(|row| !row[column].is_empty())).collect();
        for row in [heads.map(str::to_owned)].iter().chain(&rows) {
            let cells: Vec<_> = shown
                .iter()
                .map(|&column| if row[column].is_empty() { "-".into() } else { escaped(&row[column]) })
                .collect();
            self.text += &format!("  {}\n", cells.join("\t"));
        }
    }

    fn entry_point(&mut self, entry: &EntryPoint) {
        let size = entry
            .workgroup_size
            .as_ref()
            .map(|size| format!(", workgroup size {}", size.each_ref().map(count).join(" x ")));
        self.title(&format!("entry point {}: {}{}", entry.name, entry.stage, size.unwrap_or_default()));
        let arguments = (0..).zip(&entry.arguments).map(|(index, one): (u32, _)| {
            [
                index.to_string(),
                cell(&one.name),
                self.ty(&one.ty),
                cell(&one.access.map(|access| format!("{access:?}"))),
                cell(&one.passing.as_ref().map(passing)),
            ]
        });
        self.table(None, ["argument", "name", "type", "access", "passed in"], arguments.collect());
        let inputs = entry.inputs.iter().map(|one| ("in", one));
        let variables = inputs.chain(entry.outputs.iter().map(|one| ("out", one))).map(|(direction, one)| {
            let [location, component, index] =
                [one.location, one.component, one.index].map(|number| cell(&number));
            [
                direction.to_owned(),
                location,
                component,
                index,
                cell(&one.built_in),
                cell(&one.name),
                self.ty(&one.ty),
            ]
        });
        self.table(
            None,
            ["stage", "location", "component", "index", "built-in", "name", "type"],
            variables.collect(),
        );
    }

    fn resources(&mut self) {
        let Reflection { bindings, push_constants, specialization_constants, entry_points, .. } =
            self.reflection;
        let users = |users: &[usize]| {
            users.iter().map(|&user| &entry_points[user].name[..]).collect::<Vec<_>>().join(", ")
        };
        let rows = bindings.iter().map(|one| {
            [
                format!("{}.{}", one.set, one.binding),
                cell(&one.name),
                format!("{:?}", one.kind),
                count(&one.count),
                format!("{:?}", one.access),
                self.ty(&one.ty),
                cell(&one.input_attachment_index),
                users(&one.entry_points),
            ]
        });
        self.table(
            Some("bindings"),
            ["binding", "name", "kind", "count", "access", "type", "attachment", "used by"],
            rows.collect(),
        );
        let rows =
            push_constants.iter().map(|one| [cell(&one.name), self.ty(&one.ty), users(&one.entry_points)]);
        self.table(Some("push constants"), ["name", "type", "used by"], rows.collect());
        let rows = specialization_constants
            .iter()
            .map(|one| [one.id.to_string(), cell(&one.name), self.ty(&one.ty), scalar(one.default, &one.ty)]);
        self.table(Some("specialization constants"), ["id", "name", "type", "default"], rows.collect());
        let rows = self
            .reflection
            .supplied
            .iter()
            .map(|one| [format!("{}.{}", one.set, one.binding), content(&one.content)]);
        self.table(Some("supplied by the host"), ["binding", "content"], rows.collect());
    }

    fn structure(&mut self, index: usize, one: &Struct) {
        let size = one.size.map(|size| format!(", {size} bytes"));
        self.title(&format!("struct {}{}", self.struct_name(index), size.unwrap_or_default()));
        let rows = one.members.iter().map(|member| {
            let strides: Vec<_> =
                member.ty.arrays.iter().filter_map(|array| Some(array.stride?.to_string())).collect();
            let matrix = member
                .matrix_stride
                .map(|stride| format!("{stride} by {}", if member.is_row_major { "row" } else { "column" }));
            [
                cell(&member.offset),
                cell(&member.size),
                cell(&member.location),
                cell(&member.built_in),
                cell(&member.name),
                self.ty(&member.ty),
                strides.join(", "),
                cell(&matrix),
            ]
        });
        self.table(
            None,
            ["offset", "size", "location", "built-in", "name", "type", "array stride", "matrix stride"],
            rows.collect(),
        );
    }

    /// The number tells apart structs of one name, and those with none.
    fn struct_name(&self, index: usize) -> String {
        format!("{}#{index}", cell(&self.reflection.structs[index].name))
    }

    fn ty(&self, ty: &Type) -> String {
        let base = self.base(&ty.base);
        let item = match (ty.columns, ty.components) {
            (1, 1) => base,
            (1, components) => format!("vec{components}<{base}>"),
            (columns, rows) => format!("mat{columns}x{rows}<{base}>"),
        };
        let length = |length: &Count| {
            if length.value.is_none() && !length.is_specialized { String::new() } else { count(length) }
        };
        ty.arrays.iter().fold(item, |text, array| format!("{text}[{}]", length(&array.length)))
    }

    fn base(&self, base: &Base) -> String {
        match base {
            Base::Bool => "bool".to_owned(),
            Base::Int { bits, is_signed } => format!("{}{bits}", if *is_signed { 'i' } else { 'u' }),
            Base::Float { bits, encoding } => encoding.map_or(format!("f{bits}"), str::to_owned),
            Base::Struct { index } => self.struct_name(*index),
            Base::Pointer { storage_class, pointee } => {
                format!(
                    "ptr<{storage_class}{}>",
                    cell(&pointee.as_ref().map(|pointee| format!(", {}", self.ty(pointee))))
                )
            }
            Base::Image(image) => {
                let traits = [
                    (image.is_arrayed, "arrayed"),
                    (image.is_multisampled, "multisampled"),
                    (image.is_depth, "depth"),
                    (image.format != "Unknown", image.format),
                ];
                let traits: String =
                    traits.iter().filter(|row| row.0).map(|row| format!(", {}", row.1)).collect();
                format!("image{}<{}{traits}>", image.dimension, self.base(&image.texel))
            }
            Base::Opaque { opcode } => opcode.trim_start_matches("OpType").to_owned(),
            other => format!("{other:?}"),
        }
    }
}

fn cell(value: &Option<impl ToString>) -> String {
    value.as_ref().map(ToString::to_string).unwrap_or_default()
}

fn count(count: &Count) -> String {
    match (count.value, count.specialization_id) {
        (Some(value), Some(id)) => format!("{value} (constant {id})"),
        (Some(value), None) if count.is_specialized => format!("{value} (specialized)"),
        (Some(value), None) => value.to_string(),
        (None, _) if count.is_specialized => "specialized".to_owned(),
        (None, _) => "unbounded".to_owned(),
    }
}

fn scalar(value: Scalar, ty: &Type) -> String {
    match value {
        Scalar::Bool(value) => value.to_string(),
        Scalar::Signed(value) => value.to_string(),
        Scalar::Unsigned(value) => value.to_string(),
        Scalar::Float(value) if matches!(ty.base, Base::Float { bits: 64, .. }) => format!("{value:?}"),
        Scalar::Float(value) => format!("{:?}", value as f32),
        other => format!("{other:?}"),
    }
}
