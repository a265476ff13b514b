/* Usage: host SIZE < module.spv > bytes
   Runs the kernel `kernel` of a SPIR-V module once, on the first OpenCL device, with a buffer of SIZE
   zero bytes, and prints the buffer. It is a process of its own because drivers crash. */
#include <stdio.h>
#include <stdlib.h>

typedef void *Handle;
int clGetPlatformIDs(unsigned, Handle *, unsigned *);
int clGetDeviceIDs(Handle, unsigned long, unsigned, Handle *, unsigned *);
Handle clCreateContext(void *, unsigned, Handle *, void *, void *, int *);
Handle clCreateCommandQueueWithProperties(Handle, Handle, void *, int *);
Handle clCreateProgramWithIL(Handle, void *, size_t, int *);
int clBuildProgram(Handle, unsigned, Handle *, const char *, void *, void *);
int clGetProgramBuildInfo(Handle, Handle, unsigned, size_t, void *, size_t *);
Handle clCreateKernel(Handle, const char *, int *);
Handle clCreateBuffer(Handle, unsigned long, size_t, void *, int *);
int clSetKernelArg(Handle, unsigned, size_t, void *);
int clEnqueueNDRangeKernel(Handle, Handle, unsigned, size_t *, size_t *, size_t *, unsigned, void *, void *);
int clEnqueueReadBuffer(Handle, Handle, unsigned, size_t, size_t, void *, unsigned, void *, void *);

enum { ANY_DEVICE = 15, COPY_HOST_POINTER = 1 << 5, BUILD_LOG = 0x1183, LONGEST_MODULE = 1 << 26 };

#define CHECK(call) \
  if ((call), status) return fprintf(stderr, "%s: error %d\n", #call, status), 1

int main(int count, char **arguments) {
  static char module[LONGEST_MODULE], log[1 << 16];
  if (count != 2) return 2;
  size_t length = fread(module, 1, sizeof module, stdin), size = atol(arguments[1]), one = 1;
  void *bytes = calloc(size, 1);
  Handle platform, device, context, queue, program, kernel, buffer;
  int status;
  CHECK(status = clGetPlatformIDs(1, &platform, NULL));
  CHECK(status = clGetDeviceIDs(platform, ANY_DEVICE, 1, &device, NULL));
  CHECK(context = clCreateContext(NULL, 1, &device, NULL, NULL, &status));
  CHECK(queue = clCreateCommandQueueWithProperties(context, device, NULL, &status));
  CHECK(program = clCreateProgramWithIL(context, module, length, &status));
  if (clBuildProgram(program, 1, &device, "", NULL, NULL)) {
    clGetProgramBuildInfo(program, device, BUILD_LOG, sizeof log, log, NULL);
    return fprintf(stderr, "the build failed: %s\n", log), 1;
  }
  CHECK(kernel = clCreateKernel(program, "kernel", &status));
  CHECK(buffer = clCreateBuffer(context, COPY_HOST_POINTER, size, bytes, &status));
  CHECK(status = clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
  CHECK(status = clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL));
  CHECK(status = clEnqueueReadBuffer(queue, buffer, 1, 0, size, bytes, 0, NULL, NULL));
  return fwrite(bytes, 1, size, stdout) != size;
}
