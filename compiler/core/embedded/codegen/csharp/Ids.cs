// Handles and typed ids, and how the usual serializers take them.
namespace Datac
{
    using System;

    /// <summary>
    /// Names a row by its table and key, without pointing into a pack. It stays good over reloads, hotfixes and
    /// game updates, and is the same in every language, so it can go in a save file.
    /// </summary>
    [Serializable]
    public struct Handle : IEquatable<Handle>
    {
#if UNITY_5_3_OR_NEWER
        [global::UnityEngine.SerializeField]
#endif
        private ulong _table, _key;

        public Handle(ulong table, ulong key) => (_table, _key) = (table, key);

        // A serializer leaves a property with no setter at zero, and says nothing.
        public ulong Table { readonly get => _table; set => _table = value; }
        public ulong Key { readonly get => _key; set => _key = value; }

        public readonly bool Equals(Handle other) => Table == other.Table && Key == other.Key;
        public override readonly bool Equals(object other) => other is Handle handle && Equals(handle);
        public override readonly int GetHashCode() => (Table ^ Key).GetHashCode();
        public static bool operator ==(Handle left, Handle right) => left.Equals(right);
        public static bool operator !=(Handle left, Handle right) => !left.Equals(right);
    }

    /// <summary>What every table's id type has. A default one names no row, and its text is empty.</summary>
    public interface IRowId
    {
        /// <summary>Such as <c>weapons:e088a67957af375d</c>. It is the same in every language.</summary>
        string Value { get; set; }

        Handle ToHandle();
    }
}

namespace Datac.Detail
{
    using System;
    using System.ComponentModel;
    using System.Globalization;

    public static class Ids
    {
        public static string Text(string table, Handle handle) => handle.Table == 0 ? "" : $"{table}:{handle.Key:x16}";

        public static bool TryParse(string table, ulong number, string text, out Handle handle)
        {
            string digits = text?.Substring(text.LastIndexOf(':') + 1);
            bool isHex = ulong.TryParse(digits, NumberStyles.AllowHexSpecifier, CultureInfo.InvariantCulture, out ulong key);
            handle = isHex && Text(table, new Handle(number, key)) == text ? new Handle(number, key) : default;
            return handle.Table != 0 || text == "";
        }

        public static FormatException NotAnId(string table, string text) => new FormatException($"`{text}` is not an id of `{table}`");
    }

    // Json.NET, YamlDotNet and configuration binders write an id as its text through this.
    public sealed class IdConverter<T> : TypeConverter where T : struct, IRowId
    {
        public override bool CanConvertFrom(ITypeDescriptorContext context, Type source) => source == typeof(string);

        public override object ConvertFrom(ITypeDescriptorContext context, CultureInfo culture, object value) =>
            value is string text ? new T { Value = text } : base.ConvertFrom(context, culture, value);
    }

#if NET6_0_OR_GREATER
    public sealed class IdJsonConverter<T> : System.Text.Json.Serialization.JsonConverter<T> where T : struct, IRowId
    {
        public override T Read(ref System.Text.Json.Utf8JsonReader reader, Type type, System.Text.Json.JsonSerializerOptions options)
        {
            if (reader.TokenType != System.Text.Json.JsonTokenType.StartObject) return Parse(reader.GetString());
            // Code that is built for .NET Standard has no such converter, and writes its one property.
            foreach (var property in System.Text.Json.JsonElement.ParseValue(ref reader).EnumerateObject()) return Parse(property.Value.GetString());
            return Parse(null);
        }

        public override T ReadAsPropertyName(ref System.Text.Json.Utf8JsonReader reader, Type type, System.Text.Json.JsonSerializerOptions options) =>
            Parse(reader.GetString());

        public override void Write(System.Text.Json.Utf8JsonWriter writer, T id, System.Text.Json.JsonSerializerOptions options) =>
            writer.WriteStringValue(id.Value);

        public override void WriteAsPropertyName(System.Text.Json.Utf8JsonWriter writer, T id, System.Text.Json.JsonSerializerOptions options) =>
            writer.WritePropertyName(id.Value);

        private static T Parse(string text)
        {
            try
            {
                return new T { Value = text };
            }
            catch (FormatException fault)
            {
                throw new System.Text.Json.JsonException(fault.Message);
            }
        }
    }
#endif
}
