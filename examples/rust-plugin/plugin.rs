//! A plugin with no C in it: one tool, `to_binary`, on the ABI alone.
//!
//! The structs mirror `dsh/base.h`, `dsh/plugin.h` and `dsh/tools.h`. A released table never
//! changes, so a table that is only read may stop at the last member that is used.

use std::ffi::c_void;
use std::os::raw::{c_char, c_int};
use std::ptr::{copy_nonoverlapping, null, null_mut};

type Text = *const c_char;
/// A `dsh_error`, which this plugin only passes on.
type Error = *mut c_void;

const ABI_REVISION: u32 = 1;
const RISK_READ: u32 = 1;
const TOOLS_V1: Text = text("dsh.tools/1\0");

const fn text(with_nul: &'static str) -> Text {
    with_nul.as_ptr().cast()
}

#[repr(C)]
struct Buf {
    ptr: *mut u8,
    len: usize,
    cap: usize,
}

#[repr(C)]
struct Call {
    id: Text,
    tool: *const Tool,
    args: *const u8,
    args_len: usize,
}

#[repr(C)]
struct Tool {
    name: Text,
    description: Text,
    input_schema: Text,
    output_schema: Text,
    risk: u32,
    flags: u32,
    timeout_ms: i64,
    prepare: *const c_void,
    preview: *const c_void,
    run: unsafe extern "C" fn(*mut c_void, *const Call, *mut Buf, Error) -> c_int,
    render: *const c_void,
    available: *const c_void,
}

#[repr(C)]
struct Tools {
    add: unsafe extern "C" fn(*const Tools, *mut Ctx, *const Tool, *mut c_void, Error) -> c_int,
}

#[repr(C)]
struct Ctx {
    row: Text,
    folders: [Text; 4],
    critical: bool,
    locked: bool,
    stopping: *mut c_void,
    service: unsafe extern "C" fn(*mut Ctx, Text) -> *const c_void,
}

#[repr(C)]
pub struct Plugin {
    abi_revision: u32,
    id: Text,
    version: Text,
    summary: Text,
    provides: *const Text,
    needs: *const Text,
    uses: *const Text,
    config_schema: Text,
    critical: bool,
    resident: bool,
    start: unsafe extern "C" fn(*mut Ctx, Error) -> c_int,
}

// Both point only at constants.
unsafe impl Sync for Tool {}
unsafe impl Sync for Plugin {}

extern "C" {
    fn realloc(old: *mut c_void, size: usize) -> *mut c_void;
}

/// A `dsh_buf` grows through realloc(3), and keeps a NUL after its last byte.
unsafe fn append(buf: &mut Buf, bytes: &[u8]) {
    let old = if buf.cap > 0 { buf.ptr } else { null_mut() };
    buf.cap = buf.len + bytes.len() + 1;
    buf.ptr = realloc(old.cast(), buf.cap).cast();
    if buf.ptr.is_null() {
        std::process::abort();
    }
    copy_nonoverlapping(bytes.as_ptr(), buf.ptr.add(buf.len), bytes.len());
    buf.len += bytes.len();
    *buf.ptr.add(buf.len) = 0;
}

/// The arguments have passed the schema, so they are one object with one whole number in it.
fn only_number(args: &[u8]) -> f64 {
    let args = String::from_utf8_lossy(args);
    let value = args.rsplit(':').next().unwrap_or_default();
    let digits = value.trim_matches(|c: char| c == '}' || c.is_whitespace());
    digits.parse().unwrap_or_default()
}

unsafe extern "C" fn run(_: *mut c_void, call: *const Call, value: *mut Buf, _: Error) -> c_int {
    let number = only_number(std::slice::from_raw_parts((*call).args, (*call).args_len)) as u32;
    let json = format!(
        r#"{{"binary":"{:b}","ones":{}}}"#,
        number,
        number.count_ones()
    );
    append(&mut *value, json.as_bytes());
    0
}

static TOOL: Tool = Tool {
    name: text("to_binary\0"),
    description: text("Write a whole number in binary, and count its ones.\0"),
    input_schema: text(concat!(
        r#"{"type": "object", "required": ["number"], "properties": {"#,
        r#""number": {"type": "integer", "minimum": 0, "maximum": 4294967295}}}"#,
        "\0"
    )),
    output_schema: null(),
    risk: RISK_READ,
    flags: 0,
    timeout_ms: 0,
    prepare: null(),
    preview: null(),
    run,
    render: null(),
    available: null(),
};

unsafe extern "C" fn start(ctx: *mut Ctx, err: Error) -> c_int {
    let tools: *const Tools = ((*ctx).service)(ctx, TOOLS_V1).cast();
    ((*tools).add)(tools, ctx, &TOOL, null_mut(), err)
}

const NEEDS: &[Text] = &[TOOLS_V1, null()];

#[no_mangle]
#[allow(non_upper_case_globals)]
pub static dsh_plugin_entry: Plugin = Plugin {
    abi_revision: ABI_REVISION,
    id: text("binary\0"),
    version: text("1.0.0\0"),
    summary: text("Writes numbers in binary\0"),
    provides: null(),
    needs: NEEDS.as_ptr(),
    uses: null(),
    config_schema: null(),
    critical: false,
    resident: false,
    start,
};
