//! Builds a compute shader that doubles each element of a buffer, and prints it as assembly text.
//!
//!     cargo run --example kernel_in_code

use spiracle::spirv::{
    AddressingModel, BuiltIn, Decoration, ExecutionMode, ExecutionModel, FunctionControl, MemoryModel, Op,
    StorageClass,
};
use spiracle::{CompileOptions, ModuleBuilder};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut module = ModuleBuilder::default();
    module.add(Op::MemoryModel, &[&AddressingModel::Logical, &MemoryModel::GLSL450]);
    let void = module.result(Op::TypeVoid, &[]);
    let float = module.result(Op::TypeFloat, &[&32]);
    let uint = module.result(Op::TypeInt, &[&32, &0]);
    let uvec3 = module.result(Op::TypeVector, &[&uint, &3]);

    let input = module.result(Op::TypePointer, &[&StorageClass::Input, &uvec3]);
    let invocation = module.result(Op::Variable, &[&input, &StorageClass::Input]);
    module.add(Op::Decorate, &[&invocation, &Decoration::BuiltIn, &BuiltIn::GlobalInvocationId]);

    let floats = module.result(Op::TypeRuntimeArray, &[&float]);
    module.add(Op::Decorate, &[&floats, &Decoration::ArrayStride, &4]);
    let block = module.result(Op::TypeStruct, &[&floats]);
    module.add(Op::Decorate, &[&block, &Decoration::Block]);
    module.add(Op::MemberDecorate, &[&block, &0, &Decoration::Offset, &0]);
    let block_pointer = module.result(Op::TypePointer, &[&StorageClass::StorageBuffer, &block]);
    let buffer = module.result(Op::Variable, &[&block_pointer, &StorageClass::StorageBuffer]);
    module.add(Op::Decorate, &[&buffer, &Decoration::DescriptorSet, &0]);
    module.add(Op::Decorate, &[&buffer, &Decoration::Binding, &0]);

    let signature = module.result(Op::TypeFunction, &[&void]);
    let main = module.result(Op::Function, &[&void, &FunctionControl::None, &signature]);
    module.result(Op::Label, &[]);
    let xyz = module.result(Op::Load, &[&uvec3, &invocation]);
    let index = module.result(Op::CompositeExtract, &[&uint, &xyz, &0]);
    let zero = module.result(Op::Constant, &[&uint, &0]);
    let float_pointer = module.result(Op::TypePointer, &[&StorageClass::StorageBuffer, &float]);
    let element = module.result(Op::AccessChain, &[&float_pointer, &buffer, &zero, &index]);
    let value = module.result(Op::Load, &[&float, &element]);
    let doubled = module.result(Op::FAdd, &[&float, &value, &value]);
    module.add(Op::Store, &[&element, &doubled]);
    module.add(Op::Return, &[]);
    module.add(Op::FunctionEnd, &[]);

    module.add(Op::EntryPoint, &[&ExecutionModel::GLCompute, &main, &"main"]);
    module.add(Op::ExecutionMode, &[&main, &ExecutionMode::LocalSize, &64, &1, &1]);

    let mut options = CompileOptions::default();
    options.target_env = "vulkan1.1".parse()?;
    print!("{}", module.compile(&options)?.disassemble(&Default::default())?);
    Ok(())
}
