//! Turns the header, as cbindgen lays it out, into P/Invoke declarations that Mono, Unity and .NET all take.

const OPENING: &str = r#"// C# bindings for Dalsegno. The manual is dalsegno.h, from which engine/capi/generate makes this file.
using System;
using System.Runtime.InteropServices;

namespace Dalsegno
{
"#;

const CLASS: &str = r#"    public static class Dsg
    {
#if (UNITY_IOS || UNITY_WEBGL) && !UNITY_EDITOR
        const string Library = "__Internal";
#else
        const string Library = "dalsegno";
#endif

        // Copies text that the library gave out.
        public static string Text(IntPtr utf8)
        {
            if (utf8 == IntPtr.Zero) return null;
            int length = 0;
            while (Marshal.ReadByte(utf8, length) != 0) length++;
            var bytes = new byte[length];
            Marshal.Copy(utf8, bytes, 0, length);
            return System.Text.Encoding.UTF8.GetString(bytes);
        }

"#;

const TEXT: &str = "[MarshalAs(UnmanagedType.LPUTF8Str)]";

/// Structs that are only read become classes, so that they can be null and can set their own size.
const INPUTS: [&str; 7] = [
    "dsg_import_options",
    "dsg_listen_options",
    "dsg_play_options",
    "dsg_restore_options",
    "dsg_config",
    "dsg_switch_options",
    "dsg_vector",
];

type Result<T> = std::result::Result<T, String>;

pub fn translate(header: &str) -> Result<String> {
    let (mut types, mut members) = (String::new(), String::new());
    for paragraph in header.split("\n\n") {
        let (comments, code): (Vec<_>, Vec<_>) = paragraph.lines().partition(|line| line.starts_with("//"));
        let joined = code.iter().map(|line| line.trim()).collect::<Vec<_>>().join(" ");
        let (section, depth, lines) = if let Some(definition) = joined.strip_prefix("#define DSG_") {
            (&mut members, 2, vec![format!("public const uint DSG_{};", definition.replace(' ', " = "))])
        } else if joined.starts_with("enum ") {
            (&mut types, 1, enumeration(&code))
        } else if joined.starts_with("typedef struct") && joined.contains('{') {
            (&mut types, 1, structure(&code)?)
        } else if let Some(callback) = joined.strip_prefix("typedef ").filter(|_| joined.contains("(*")) {
            let signature = signature(&callback.replacen("(*", "", 1).replacen(")(", "(", 1))?;
            let attribute = "[UnmanagedFunctionPointer(CallingConvention.Cdecl)]";
            (&mut types, 1, vec![attribute.into(), format!("public delegate {signature};")])
        } else if joined.ends_with(");") {
            let attribute = "[DllImport(Library, CallingConvention = CallingConvention.Cdecl)]";
            (&mut members, 2, vec![attribute.into(), format!("public static extern {};", signature(&joined)?)])
        } else {
            continue;
        };
        for line in comments.into_iter().chain(lines.iter().flat_map(|lines| lines.lines())) {
            *section += &format!("{}{line}\n", "    ".repeat(depth));
        }
        section.push('\n');
    }
    Ok(format!("{OPENING}{types}{CLASS}{}\n    }}\n}}\n", members.trim_end()))
}

fn enumeration(code: &[&str]) -> Vec<String> {
    let variants = code.iter().filter(|line| line.starts_with("    ")).map(|line| line.to_string());
    [format!("public {}", code[0]), "{".into()].into_iter().chain(variants).chain(["}".into()]).collect()
}

fn structure(code: &[&str]) -> Result<Vec<String>> {
    let name = code[0].trim_start_matches("typedef struct ").trim_end_matches(" {");
    let (is_input, size) = (INPUTS.contains(&name), format!("(uint)Marshal.SizeOf(typeof({name}))"));
    let kind = if is_input { "sealed class" } else { "struct" };
    let mut lines = vec![format!("[StructLayout(LayoutKind.Sequential)]\npublic {kind} {name}\n{{")];
    for line in &code[1..code.len() - 1] {
        let (of, field) = declaration(line.trim_end_matches(';'));
        lines.push(match (of.as_str(), field) {
            _ if line.contains("Set by DSG_INIT") => continue,
            _ if line.trim_start().starts_with("//") => line.to_string(),
            (_, "size") if is_input => format!("    uint size = {size};"),
            (_, "size") => {
                format!("    uint size;\n    public static {name} New() {{ return new {name} {{ size = {size} }}; }}")
            }
            ("dsg_text", _) => format!("    {TEXT} public string {field};"),
            _ => format!("    public {} {field};", plain(&of)?),
        });
    }
    lines.push("}".into());
    Ok(lines)
}

fn signature(function: &str) -> Result<String> {
    let (head, parameters) = function.trim_end_matches(");").split_once('(').ok_or(function)?;
    let (returns, name) = declaration(head);
    let parameters =
        parameters.split(", ").filter(|&text| text != "void").map(parameter).collect::<Result<Vec<_>>>()?;
    let list = match parameters.join(", ") {
        list if list.len() + name.len() > 70 => format!("\n    {}", parameters.join(",\n    ")),
        list => list,
    };
    Ok(format!("{} {name}({list})", plain(&returns)?))
}

fn parameter(text: &str) -> Result<String> {
    let (of, name) = declaration(text);
    let of = match (of.as_str(), of.strip_suffix('*')) {
        ("dsg_text", _) => format!("{TEXT} string"),
        (
            "void*" | "char*" | "dsg_feed*" | "dsg_tap*" | "dsg_entry*" | "dsg_engine*" | "dsg_save*" | "dsg_forecast*",
            _,
        )
        | (_, None) => plain(&of)?.to_owned(),
        (_, Some(_)) if name == "planes" => "IntPtr".to_owned(),
        (_, Some(sample)) if name == "samples" || name == "bins" => format!("[Out] {}[]", plain(sample)?),
        (_, Some("dsg_local")) => "[In] dsg_local[]".to_owned(),
        (_, Some(input)) if INPUTS.contains(&input) => input.to_owned(),
        (_, Some(filled)) if plain(filled)? == filled => format!("ref {filled}"),
        (_, Some(result)) => format!("out {}", plain(result)?),
    };
    Ok(format!("{of} {}{name}", if name == "event" { "@" } else { "" }))
}

/// Splits `const struct dsg_x *name` into `dsg_x*` and `name`.
fn declaration(text: &str) -> (String, &str) {
    let (of, name) = text.split_at(text.rfind([' ', '*']).map_or(0, |last| last + 1));
    (of.split_whitespace().filter(|word| !["const", "struct", "enum"].contains(word)).collect(), name)
}

fn plain(of: &str) -> Result<&str> {
    Ok(match of {
        "int16_t" => "short",
        "int32_t" => "int",
        "uint32_t" => "uint",
        "int64_t" => "long",
        "uint64_t" | "dsg_sound" => "ulong",
        "size_t" => "UIntPtr",
        _ if of.ends_with('*') => "IntPtr",
        _ if of.starts_with("dsg_") || ["void", "float", "double"].contains(&of) => of,
        _ => return Err(format!("no C# type is known for `{of}`")),
    })
}
