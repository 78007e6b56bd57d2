#include "datasets/preset.hpp"

#include <map>

#include "core/folder.hpp"
#include "core/settings_file.hpp"
#include "core/text.hpp"

namespace clocksmith {
namespace {

fs::path find_preset(const std::string& name_or_file) {
  std::vector<std::string> shipped;
  for (const auto& entry : fs::directory_iterator(resource("presets"))) {
    if (entry.path().stem() == name_or_file) return entry.path();
    shipped.push_back(entry.path().stem().string());
  }
  if (fs::is_regular_file(name_or_file)) return name_or_file;
  throw InputError(strf("the preset is {}, but must be {} or a TOML file that exists. Check the name.",
                        quote(name_or_file), join(shipped, ", ")));
}

void check_palettes(const Json& settings, const SettingsFile& file, Problems& problems) {
  std::map<std::string, double> totals;
  for (const auto& item : settings.items()) {
    const std::string table = item.key().substr(0, item.key().rfind('.'));
    if (table.ends_with("colour")) totals[table] += item.value().get<double>();
  }
  for (const auto& [table, total] : totals) {
    if (total > 0) continue;
    problems.add(
        strf("{}: the weights of {} are all 0, but one must be more. Raise one.", file.place(table), table));
  }
}

Fields fields_of(Preset& preset) {
  Fields fields = fields_of(preset.style);
  append(fields, fields_of(preset.effects), "effects.");
  return fields;
}

void load_fonts(Preset& preset, const fs::path& folder, const std::string& place, Problems& problems) {
  for (const std::string& name : preset.style.numerals.fonts) {
    const fs::path font = fs::exists(folder / name) ? folder / name : resource("fonts") / name;
    if (fs::exists(font)) {
      preset.fonts.emplace_back(font);
    } else {
      problems.add(strf("{}: the font {} is neither in {} nor in {}. Correct its path.", place, quote(name),
                        folder.string(), resource("fonts").string()));
    }
  }
}

}  // namespace

std::shared_ptr<const Preset> load_preset(const std::string& name_or_file) {
  auto preset = std::make_shared<Preset>();
  const Fields fields = fields_of(*preset);
  Problems problems;
  SettingsFile(resource("presets/synclock.toml")).apply(fields, problems);
  const fs::path path = find_preset(name_or_file);
  const SettingsFile file(path);
  file.apply(fields, problems);
  preset->settings = to_json(fields);
  check_palettes(preset->settings, file, problems);
  load_fonts(*preset, fs::absolute(path).parent_path(), file.place("numerals.fonts"), problems);
  problems.throw_if_any();
  return preset;
}

std::shared_ptr<const Preset> preset_from(const Json& settings) {
  auto preset = std::make_shared<Preset>();
  for (const Field& field : fields_of(*preset))
    set_field(field, settings.value(field.name, Json()), "the saved " + field.name);
  preset->settings = settings;
  Problems problems;
  load_fonts(*preset, fs::current_path(), "the saved preset", problems);
  problems.throw_if_any();
  return preset;
}

}  // namespace clocksmith
