//! Random uses of memory. None depends on padding, which differs between `lli`'s machine and SPIR-V.

use super::program::{SCRATCH, Value, Writer, emit};
use super::types::{BOOL, I32, I64, Type};

const ATOMICS: [&str; 15] = [
    "xchg",
    "add",
    "sub",
    "and",
    "nand",
    "or",
    "xor",
    "max",
    "min",
    "umax",
    "umin",
    "uinc_wrap",
    "udec_wrap",
    "usub_cond",
    "usub_sat",
];

impl Writer {
    pub fn memory(&mut self) -> Value {
        match self.random.u32(..10) {
            0 | 1 => self.variable_member(),
            2 => self.table_entry(),
            3 => self.atomic(),
            4 => self.gather(),
            5 => self.by_reference(),
            6 => self.float_atomic(),
            _ => self.reinterpret(),
        }
    }

    fn variable(&mut self, ty: &Type) -> String {
        let name = self.fresh_name("%variable");
        self.variables += &format!("  {name} = alloca {ty}\n");
        name
    }

    /// The address of some member of the `ty` at `base`, and the member's type.
    fn member_address(&mut self, ty: &Type, pointer: &str, base: &str) -> (Type, String) {
        let (mut member, mut indices) = (ty.clone(), String::new());
        loop {
            let (at, index) = match member {
                _ if member.members().is_empty() => break,
                Type::Array(length, _) => (0, self.below(&I64, length).to_string()),
                Type::Struct { ref members, .. } => {
                    let at = self.random.usize(..members.len());
                    (at, format!("i32 {at}"))
                }
                _ => break,
            };
            (member, indices) = (member.members()[at].clone(), format!("{indices}, {index}"));
        }
        (member, self.named(format!("getelementptr inbounds {ty}, {pointer} {base}, i64 0{indices}")))
    }

    fn variable_member(&mut self) -> Value {
        let ty = Type::aggregate(&mut self.random, 2);
        let (variable, whole) = (self.variable(&ty), self.value(&ty));
        self.line(format!("store {whole}, ptr {variable}"));
        let (member, address) = self.member_address(&ty, "ptr", &variable);
        let new = self.value(&member);
        self.line(format!("store {new}, ptr {address}, align 1"));
        emit!(self, ty, "load {ty}, ptr {variable}")
    }

    fn table_entry(&mut self) -> Value {
        let ty = Type::Array(3, Box::new(Type::any(&mut self.random, 2)));
        let (contents, space) = (ty.constant(&mut self.random), self.pick(&[0, 2]));
        let table =
            self.global(|name| format!("{name} = private addrspace({space}) constant {ty} {contents}\n"));
        let pointer = format!("ptr addrspace({space})");
        let (member, address) = self.member_address(&ty, &pointer, &table);
        emit!(self, member, "load {member}, {pointer} {address}, align 1")
    }

    fn atomic(&mut self) -> Value {
        let (ty, slot) = (Type::Int(self.pick(&[8, 16, 32, 32, 64, 64])), self.random.usize(SCRATCH));
        let part = self.below(&I32, 64 / ty.bits());
        let address = self.named(format!(
            "getelementptr [{} x {ty}], ptr addrspace(1) %out, i64 {slot}, {part}",
            64 / ty.bits()
        ));
        let (operand, order) = (self.value(&ty), self.pick(&["monotonic", "acq_rel", "seq_cst"]));
        if self.random.u32(..4) > 0 {
            return emit!(
                self,
                ty,
                "atomicrmw {} ptr addrspace(1) {address}, {operand} {order}",
                self.pick(&ATOMICS)
            );
        }
        let pair = Type::Struct { members: vec![ty.clone(), BOOL], packed: false };
        emit!(
            self,
            pair,
            "cmpxchg ptr addrspace(1) {address}, {}, {operand} {order} monotonic",
            self.value(&ty)
        )
    }

    fn float_atomic(&mut self) -> Value {
        let ty = Type::float(&mut self.random);
        let (first, address) = (
            self.value(&ty),
            self.global(|name| format!("{name} = internal addrspace(1) global {ty} 0.0\n")),
        );
        self.line(format!("store {first}, ptr addrspace(1) {address}"));
        let (op, operand) = (self.pick(&["xchg", "fadd", "fsub", "fmaximum", "fminimum"]), self.value(&ty));
        self.line(format!("atomicrmw {op} ptr addrspace(1) {address}, {operand} monotonic"));
        emit!(self, ty, "load {ty}, ptr addrspace(1) {address}")
    }

    /// Calls a function that clears its copy of one variable, and returns it through a pointer in a struct.
    fn by_reference(&mut self) -> Value {
        let ty = Type::aggregate(&mut self.random, 1);
        let (source, target, value) = (self.variable(&ty), self.variable(&ty), self.value(&ty));
        let callee = self.global(|name| {
            format!(
                "define internal void {name}(ptr byval({ty}) %copy, {{ i1, ptr }} %holder) noinline {{
  %value = load {ty}, ptr %copy
  store volatile {ty} zeroinitializer, ptr %copy
  %target = extractvalue {{ i1, ptr }} %holder, 1
  store {ty} %value, ptr %target
  ret void
}}
"
            )
        });
        self.line(format!("store {value}, ptr {source}"));
        let holder = self.named(format!("insertvalue {{ i1, ptr }} zeroinitializer, ptr {target}, 1"));
        self.line(format!("call void {callee}(ptr byval({ty}) {source}, {{ i1, ptr }} {holder})"));
        let either = self.value(&BOOL);
        let address = self.named(format!("select {either}, ptr {source}, ptr {target}"));
        emit!(self, ty, "load {ty}, ptr {address}")
    }

    /// A number or a vector that fills whole bytes, and at most 64 of them.
    fn whole_bytes(&mut self) -> Type {
        let mut types = std::iter::repeat_with(|| Type::any(&mut self.random, 0));
        types.find(|ty| ty.total_bits().is_multiple_of(8) && ty.total_bits() <= 512).unwrap_or(I32)
    }

    /// Loads from the input through a vector of pointers.
    fn gather(&mut self) -> Value {
        let ty = Type::Int(self.pick(&[8, 24, 32, 64])).in_vector(&mut self.random);
        let (offsets, lanes) = (self.below(&ty.with_lane(I32), 256), ty.lanes().unwrap_or(1));
        let addresses = self.named(format!("getelementptr i8, ptr addrspace(2) %in, {offsets}"));
        let (mask, otherwise) = (self.value(&ty.with_lane(BOOL)), self.value(&ty));
        let callee = format!("@llvm.masked.gather.{}.v{lanes}p2", ty.suffix());
        emit!(
            self,
            ty,
            "call {ty} {callee}(<{lanes} x ptr addrspace(2)> align 1 {addresses}, {mask}, {otherwise})"
        )
    }

    /// Changes some bytes of a buffer, and reads some back as any type.
    fn reinterpret(&mut self) -> Value {
        let buffer = self.variable(&Type::Array(12, Box::new(I64)));
        self.line(format!(
            "call void @llvm.memcpy.p0.p2.i64(ptr align 8 {buffer}, ptr addrspace(2) %in, i64 96, i1 false)"
        ));
        let align = self.pick(&[1, 1, 4, 8]);
        let [first, second] = [(); 2].map(|()| {
            let index = self.below(&I32, 16 / align);
            self.named(format!("getelementptr [{align} x i8], ptr {buffer}, {index}"))
        });
        let length =
            if self.random.bool() { self.below(&I64, 80).name } else { self.random.u32(..80).to_string() };
        let target = format!("ptr align {align} {first}");
        let change = match self.random.u32(..4) {
            0 => format!(
                "call void @llvm.memset.p0.i64({target}, {}, i64 {length}, i1 false)",
                self.value(&Type::Int(8))
            ),
            1 => format!(
                "call void @llvm.memmove.p0.p0.i64({target}, ptr align {align} {second}, i64 {length}, i1 false)"
            ),
            _ => {
                let ty = self.whole_bytes();
                let value = self.value(&ty);
                format!("store {}, ptr {first}, align {align}", self.without_nan(value))
            }
        };
        self.line(change);
        let (ty, is_first) = (self.whole_bytes(), self.value(&BOOL));
        let address = self.named(format!("select {is_first}, ptr {first}, ptr {second}"));
        emit!(self, ty, "load {ty}, ptr {address}, align {align}")
    }
}
