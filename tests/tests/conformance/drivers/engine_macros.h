// Stand-ins for the macros of Windows, Unreal and X11. Each breaks any code that uses its name.
#include <array>
#include <iterator>
#include <optional>
#include <string_view>

#define min(a, b) )
#define max(a, b) )
#define near )
#define far )
#define small )
#define interface )
#define IN )
#define OUT )
#define OPTIONAL )
#define ERROR )
#define DELETE )
#define GetObject )
#define check(condition) )
#define verify(condition) )
#define ensure(condition) )
#define TEXT(text) )
#define PI )
#define None )
#define Bool )
#define True )
#define False )
#define Status )
#define Success )
