// The driver that `ids.rs` describes.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using Datac;
using Game;
using Newtonsoft.Json;
using Json = System.Text.Json.JsonSerializer;

static class Driver
{
    // Unity copies the marked fields of a serializable struct, and nothing else.
    static object AsUnityCopies(object value)
    {
#if UNITY_5_3_OR_NEWER
        if (value is ulong) return value;
        object copy = Activator.CreateInstance(value.GetType());
        foreach (FieldInfo field in value.GetType().GetFields(BindingFlags.Instance | BindingFlags.NonPublic))
        {
            bool isMarked = field.CustomAttributes.Any(mark => mark.AttributeType.Name == "SerializeField");
            if (isMarked && value.GetType().IsDefined(typeof(SerializableAttribute))) field.SetValue(copy, AsUnityCopies(field.GetValue(value)));
        }
        return copy;
#else
        return value;
#endif
    }

    static bool Refuses(Action read)
    {
        try
        {
            read();
            return false;
        }
        catch (Exception)
        {
            return true;
        }
    }

    static void Print(string line) => Console.WriteLine(line.Replace("True", "true").Replace("False", "false"));

    static void Main(string[] arguments)
    {
        var build = DataBuild.Open(Data.Open, DataBuild.Folder(arguments[0]));
        var (items, levels) = (build.Data.Items, build.Data.Levels);
        string keys = string.Join(" ", new[] { "sword", "stick", "ray", "axe" }.Select(key => items.Get(key)?.ToString() ?? "-"));
        Print($"keys: {keys} {levels.Get(-7)} {build.Data.Recipes.Get("sword", -7)?.Gold} {build.Data.Recipes.Get("sword", 0)?.ToString() ?? "-"}");

        var hands = new Dictionary<ItemsId, ItemsId> { [ItemsId.Parse("items:e088a67957af375d")] = default };
        string save = JsonConvert.SerializeObject(hands);
        if (save != "{\"items:e088a67957af375d\":\"\"}") throw new Exception(save);
        hands = JsonConvert.DeserializeObject<Dictionary<ItemsId, ItemsId>>(save);
#if NET6_0_OR_GREATER
        if (Json.Serialize(hands) != save) throw new Exception(Json.Serialize(hands));
        hands = Json.Deserialize<Dictionary<ItemsId, ItemsId>>(save);
#endif
        ItemsId saved = Json.Deserialize<ItemsId>($"{{\"Value\":\"{hands.Keys.Single()}\"}}");
        saved = (ItemsId)AsUnityCopies(Json.Deserialize<ItemsId>(Json.Serialize(saved)));
        saved = new ItemsId(JsonConvert.DeserializeObject<Handle>(JsonConvert.SerializeObject(Json.Deserialize<Handle>(Json.Serialize(saved.ToHandle())))));
        Print($"saved: {items.Find(saved)}");
        var zero = new LevelsId(levels.Get(0).Value);
        Print($"ids: {saved} {zero} [{hands[saved]}] {(zero != default && levels.Find(default) == null ? "distinct" : "same")}");
        string[] wrong = { "sword", "items:", "levels:0000000000000000", "items:e088a67957af375", "items:+088a67957af375d" };
        Print($"refused: {wrong.Count(text => !ItemsId.TryParse(text, out _) && Refuses(() => Json.Deserialize<ItemsId>($"\"{text}\"")))}");

        ItemsRow blade = items.Find(ItemsKeys.Blade).Value, empty = default;
        Print($"constants: {blade} {items.Find(ItemsKeys.Laser)} {levels.Find(LevelsKeys.N0)} {blade.Kind == Tags.ItemMelee}");
        bool nothing = new ItemsId(empty) == default && empty.Upgrade == null && empty == default && empty.Earlier.Count == 0;
        Print($"empty: {empty.IsEmpty} {blade.IsEmpty} {empty.Price} [{empty}{empty.Id}] [{empty.Name}] {empty.Stats.Weight} {nothing} {default(RecipesRow).Item.IsEmpty}");
        Print($"gameplay: {build.GameplayHash:x16}");
    }
}
