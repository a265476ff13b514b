spirv.module Physical64 OpenCL {}
