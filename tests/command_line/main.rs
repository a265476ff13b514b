//! The program as a user runs it: files, pipes, exit statuses and messages.

#![cfg(feature = "cli")]

mod compile;
mod failures;
mod files;
mod reports;
mod stand_ins;

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

const PROGRAM: &str = env!("CARGO_BIN_EXE_spiracle");
const SHADER: &str = r#"OpCapability Shader ; the only one
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpName %head "é \"head\"
\\N"
%void = OpTypeVoid
%type = OpTypeFunction %void
%main = OpFunction %void None %type
%entry = OpLabel
OpBranch %head
%head = OpLabel
OpLoopMerge %done %head None
OpBranch %head
%done = OpLabel
OpReturn
OpFunctionEnd
"#;

/// A folder to run in, which starts with `shader.spvasm` and `bad.spvasm`.
struct Folder(TempDir);

struct Run {
    status: i32,
    out: Vec<u8>,
    errors: String,
}

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("shader.spvasm", SHADER);
        folder.write("bad.spvasm", "OpNop\n  OpCapability Shadre\n");
        folder
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Option<Vec<u8>> {
        fs::read(self.0.path().join(name)).ok()
    }

    fn command(&self, program: impl AsRef<Path>, arguments: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(arguments.split_whitespace()).current_dir(&self.0).env_remove("CLICOLOR_FORCE");
        command
    }

    fn run(&self, arguments: &str) -> Run {
        let done = self.command(PROGRAM, arguments).output().unwrap();
        Run {
            status: done.status.code().unwrap(),
            out: done.stdout,
            errors: String::from_utf8(done.stderr).unwrap(),
        }
    }

    fn output(&self, arguments: &str) -> Vec<u8> {
        let run = self.run(arguments);
        assert_eq!(run.status, 0, "{arguments}: {}", run.errors);
        run.out
    }

    fn text(&self, arguments: &str) -> String {
        String::from_utf8(self.output(arguments)).unwrap()
    }
}

fn with_double() -> String {
    SHADER.replace("%void = ", "%double = OpTypeFloat 64\n%void = ")
}

/// A shader with a name and a sum that nothing uses.
fn with_dead_code() -> String {
    let declarations = "%uint = OpTypeInt 32 0\n%one = OpConstant %uint 1\n%void = ";
    SHADER.replace("%void = ", declarations).replacen(
        "OpBranch",
        "%sum = OpIAdd %uint %one %one\nOpBranch",
        1,
    )
}
