//! C++17, over a reader that is written beside the generated header.

use datac_schema::model::Plain;

use super::{Dialect, Identifier, Role, Ty, is_among, slashed};

pub(super) struct Cpp;

const READER: &str = concat!(
    "#ifndef DATAC_READER_1\n#define DATAC_READER_1\n\n",
    include_str!("../../../embedded/codegen/cpp/bytes.hpp"),
    include_str!("../../../embedded/codegen/cpp/pack.hpp"),
    include_str!("../../../embedded/codegen/cpp/fixed.hpp"),
    include_str!("../../../embedded/codegen/cpp/values.hpp"),
    include_str!("../../../embedded/codegen/cpp/condition.hpp"),
    include_str!("../../../embedded/codegen/cpp/key.hpp"),
    include_str!("../../../embedded/codegen/cpp/bind.hpp"),
    include_str!("../../../embedded/codegen/cpp/database.hpp"),
    include_str!("../../../embedded/codegen/cpp/table.hpp"),
    include_str!("../../../embedded/codegen/cpp/stored.hpp"),
    include_str!("../../../embedded/codegen/cpp/id.hpp"),
    include_str!("../../../embedded/codegen/cpp/build.hpp"),
    include_str!("../../../embedded/codegen/cpp/story_play.hpp"),
    include_str!("../../../embedded/codegen/cpp/story_values.hpp"),
    include_str!("../../../embedded/codegen/cpp/story.hpp"),
    "\n#endif\n",
);

const KEYWORDS: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t
    char16_t char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr
    constinit continue contract_assert decltype default delete do double dynamic_cast else enum explicit export
    extern false float for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr
    operator or or_eq private protected public register reinterpret_cast requires return short signed sizeof
    static static_assert static_cast struct switch template this thread_local throw true try typedef typeid
    typename typeof union unsigned using virtual void volatile wchar_t while xor xor_eq";

/// Of the C library and compilers, Windows, Unreal, Qt, Objective-C and X11, in that order.
const MACROS: &str = "alloca assert errno i386 linux major makedev minor offsetof setjmp stderr stdin stdout
    sun unix va_arg va_copy va_end va_start
    cdecl environ far hyper interface max min near pascal small
    CopyFile CopyMemory CreateDialog CreateDirectory CreateEvent CreateFile CreateFont CreateProcess
    CreateWindow DeleteFile DialogBox DrawState DrawText FillMemory FindResource FindText FindWindow
    FormatMessage GetClassName GetCurrentTime GetJob GetMessage GetObject GetProp GetUserName LoadCursor
    LoadIcon LoadImage LoadMenu LoadString MemoryBarrier MessageBox MoveFile MoveMemory OpenEvent PlaySound
    PostMessage RemoveProp ReplaceText ReportEvent SendMessage SetJob SetPort SetProp StartService TextOut
    UpdateResource Yield ZeroMemory
    check checkf ensure verify verifyf unimplemented
    emit foreach forever signals slots
    nil Nil
    Above Always Below Bool Complex Convex Expose False I None Opposite Status Success True Unsorted";

/// Global functions that a namespace could not share a name with.
const GLOBALS: &str = "abs access clock close datac exit exp free index link log main open pause rand random
    read remove rename round signal sleep std sync system time wait write";

impl Dialect for Cpp {
    fn template(&self) -> &'static str {
        include_str!("../../../embedded/codegen/cpp.jinja")
    }

    fn support_files(&self) -> &'static [(&'static str, &'static str)] {
        &[("datac.hpp", READER), ("datac_gdb.py", include_str!("../../../embedded/codegen/cpp/datac_gdb.py"))]
    }

    fn cased(&self, role: Role, identifier: &Identifier) -> String {
        if matches!(role, Role::Type | Role::Case) { identifier.pascal() } else { identifier.snake() }
    }

    fn is_reserved(&self, role: Role, name: &str) -> bool {
        let taken = match role {
            Role::Namespace => GLOBALS,
            Role::Type => "Data DataOf TableOf",
            Role::Case => "Unrecognized",
            Role::Table => "open bind database mount unmount unmount_languages is_mounted",
            Role::RowField => "handle untyped",
            _ => "",
        };
        // Too many macros are in capitals to list: `PI`, `IN`, `NO`.
        let is_in_capitals =
            !name.contains(char::is_lowercase) && name.matches(char::is_uppercase).count() > 1;
        is_in_capitals || [KEYWORDS, MACROS, taken].iter().any(|words| is_among(words, name))
    }

    fn value_type(&self, ty: &Ty) -> String {
        match ty {
            Ty::Optional(inner) => format!("std::optional<{}>", self.value_type(inner)),
            Ty::Indirect(inner) => self.value_type(inner),
            _ => self.reader(ty),
        }
    }

    /// The type that `Stored` is specialised for.
    fn reader(&self, ty: &Ty) -> String {
        match ty {
            Ty::Plain(plain @ Plain::Int(int)) => {
                format!("std::{}int{}_t", if int.is_signed() { "" } else { "u" }, plain.size() * 8)
            }
            Ty::Plain(Plain::Bool) => "bool".to_owned(),
            Ty::Plain(Plain::F32) => "float".to_owned(),
            Ty::Plain(Plain::F64) => "double".to_owned(),
            Ty::Plain(plain) => format!("datac::{plain:?}"),
            Ty::String => "std::string_view".to_owned(),
            Ty::Text => "datac::Text".to_owned(),
            Ty::Tag => "datac::Tag".to_owned(),
            Ty::Curve => "datac::Curve".to_owned(),
            Ty::Condition => "datac::Condition".to_owned(),
            Ty::Flags { member, .. } => format!("datac::Flags<{member}>"),
            Ty::Optional(inner) => format!("std::optional<{}>", self.reader(inner)),
            Ty::List(inner) => format!("datac::List<{}>", self.reader(inner)),
            Ty::Map(key, value) => format!("datac::Map<{}, {}>", self.reader(key), self.reader(value)),
            Ty::Indirect(inner) => format!("datac::Indirect<{}>", self.reader(inner)),
            Ty::Enum(name) | Ty::Struct { name, .. } | Ty::Union(name) => name.clone(),
            Ty::Reference { target: Some(target), soft: false, .. } => target.clone(),
            Ty::Reference { target, .. } => {
                format!("datac::Soft<{}>", target.as_deref().unwrap_or("datac::Unshipped"))
            }
        }
    }

    fn parameter_type(&self, ty: &Ty) -> String {
        self.reader(ty)
    }

    fn string_literal(&self, text: &str) -> String {
        self.bytes_literal(text.as_bytes())
    }

    /// Octal escapes end after three digits, unlike hexadecimal ones. `?` could start a trigraph.
    fn bytes_literal(&self, bytes: &[u8]) -> String {
        let escape = |&byte: &u8| match byte {
            b' '..=b'~' if !b"\"\\?".contains(&byte) => char::from(byte).to_string(),
            _ => format!("\\{byte:03o}"),
        };
        format!("\"{}\"", bytes.iter().map(escape).collect::<String>())
    }

    /// A backslash at the end of a line, or its trigraph, would make the next line part of the comment.
    fn doc_comment(&self, text: &str) -> Vec<String> {
        let ended = |line: &str| if line.ends_with('\\') || line.ends_with("??/") { "." } else { "" };
        text.lines().map(|line| slashed(line) + ended(line)).collect()
    }
}
