#include "src/spec/argument_reader.hpp"

#include <algorithm>
#include <cmath>

#include "src/expression/suggestion.hpp"
#include "src/spec/evaluation.hpp"
#include "src/spec/readers.hpp"
#include "src/support/files.hpp"

namespace clhone {
namespace {

bool has_key(const SpecEntry& argument, std::string_view key) { return argument.is_table() && argument[key]; }

Names sizes_and_traits_of(const Operation& operation) {
  const auto count = static_cast<std::ptrdiff_t>(operation.size_count + operation.traits.size());
  return {operation.names.begin(), operation.names.begin() + count};
}

/// A type's name, or an expression that gives one.
Expression read_type(const SpecEntry& entry, const Names& names) {
  const std::string text = entry.text();
  const bool is_word = text.find_first_of("'\"([") == std::string::npos;
  if (!is_word || std::ranges::count(names, text) != 0) return entry.expression(names);
  Expression type = entry.constant();
  static_cast<void>(type_of(type, {}));
  return type;
}

std::optional<double> read_tolerance(const SpecEntry& entry) {
  if (!entry) return std::nullopt;
  if (!(entry.number(0) >= 0) || !std::isfinite(entry.number(0))) entry.complain("must be 0 or more");
  return entry.number(0);
}

class ContentsReader {
 public:
  ContentsReader(const std::filesystem::path& folder, Names names) : folder_(folder), names_(std::move(names)) {}

  /// From a table with `file`, `fill` or `range`.
  [[nodiscard]] Contents read(const SpecEntry& table) const {
    Contents contents{.range = table["range"].expressions(names_), .origin = table.origin()};
    if (table["range"]) table["range"].limit_count(contents.range.size(), 2, 2);
    if (table["file"]) contents.file = path_of(table["file"]);
    if (table["fill"]) contents.fill = fill_of(table["fill"]);
    if ((table["range"] ? 1 : 0) + (table["file"] ? 1 : 0) + (table["fill"] ? 1 : 0) > 1) {
      table.complain("may have only one of range, fill and file");
    }
    return contents;
  }

  [[nodiscard]] Contents read_expected(const SpecEntry& entry) const {
    if (entry.is_text()) return {.file = path_of(entry), .origin = entry.origin()};
    if (!entry.is_table()) return {.fill = fill_of(entry), .origin = entry.origin()};
    entry.allow_only({"file", "fill"});
    if (entry.members().empty()) entry.complain("needs a file or a fill");
    return read(entry);
  }

 private:
  [[nodiscard]] std::filesystem::path path_of(const SpecEntry& entry) const {
    if (entry.text().empty()) entry.complain("is empty");
    return folder_ / path_from(entry.text());
  }

  [[nodiscard]] Expression fill_of(const SpecEntry& entry) const {
    if (entry.is_text() && entry.text() == "random") entry.complain("leave it out for random data, or give a range");
    Names names = names_;
    entry.declare(names, "i");
    return entry.expression(names);
  }

  const std::filesystem::path& folder_;
  Names names_;
};

BufferSpec read_buffer(const SpecEntry& entry, const ContentsReader& contents, const Names& names, std::size_t slot) {
  const Names accesses{"in", "out", "inout"};
  const std::string& access = accesses[entry["access"] ? entry["access"].index_among(accesses) : 0];
  const auto refuse = [&](std::initializer_list<const char*> keys, const char* advice) {
    for (const char* key : keys) {
      if (entry[key]) entry[key].complain(advice);
    }
  };
  if (access == "in") {
    refuse({"expected", "tolerance", "absolute_tolerance"}, "is for outputs; add access = \"out\" or \"inout\"");
  }
  if (access == "out") refuse({"fill", "range", "file"}, "is for buffers that are read; use access = \"inout\"");

  const SpecEntry shape = entry["shape"];
  ArraySpec array{.shape = shape.is_array() ? shape.expressions(names) : std::vector{shape.expression(names)},
                  .tolerance = read_tolerance(entry["tolerance"]),
                  .absolute_tolerance = read_tolerance(entry["absolute_tolerance"])};
  constexpr std::size_t most_extents = 32;
  shape.limit_count(array.shape.size(), 1, most_extents);
  if (access != "out") array.initial = contents.read(entry);
  if (entry["expected"]) array.expected = contents.read_expected(entry["expected"]);
  return {.name = entry.identifier(true),
          .type = read_type(entry["type"], names),
          .first_stride = slot,
          .stride_count = 0,
          .alignment = slot,
          .output = access != "in",
          .array = std::move(array)};
}

/// A data file counts by its name, as an application need not have it.
void cover_buffer(const BufferSpec& buffer, VariantReader& reader) {
  const ArraySpec& array = *buffer.array;
  reader.cover(fmt::format("{} {} {} {}", buffer.type.text(), buffer.output, array.tolerance.value_or(-1),
                           array.absolute_tolerance.value_or(-1)));
  for (const Expression& extent : array.shape) reader.cover(extent.text());
  for (const std::optional<Contents>& contents : {array.initial, array.expected}) {
    reader.cover(contents ? "with " + text_of(contents->file.filename()) : "without");
    if (!contents) continue;
    if (contents->fill) reader.cover("fill " + contents->fill->text());
    for (const Expression& end : contents->range) reader.cover(end.text());
  }
}

Argument read_scalar(const SpecEntry& entry, VariantReader& reader, Operation& operation) {
  if (entry.is_table()) entry.allow_only({"type", "value"});
  const bool is_named_alone = !has_key(entry, "value");
  if (is_named_alone && std::ranges::count(reader.names(), entry.key()) == 0) {
    entry.complain("is no size, parameter or variable, so it needs a value, or as a buffer a shape" +
                   did_you_mean(entry.key(), reader.names()));
  }
  const Expression value = reader.hashed(is_named_alone ? Expression(entry.key(), reader.names(), entry.origin())
                                                        : entry["value"].expression(reader.names()));
  const SpecEntry type_entry = entry.is_table() ? entry["type"] : entry;
  const Expression type = reader.hashed(read_type(type_entry, sizes_and_traits_of(operation)));
  if (!value.variables().empty()) return {Argument::Kind::computed, 0, value, type};
  operation.scalars.push_back({entry.key(), type, value});
  return {Argument::Kind::scalar, operation.scalars.size() - 1, std::nullopt, type};
}

Argument read_kernel_argument(const SpecEntry& entry, VariantReader& reader, Operation& operation, Variant& variant) {
  if (has_key(entry, "shape")) {
    const auto buffer = std::ranges::find(operation.buffers, entry.key(), &BufferSpec::name);
    cover_buffer(*buffer, reader);
    return {Argument::Kind::buffer, static_cast<std::size_t>(buffer - operation.buffers.begin()), {}, buffer->type};
  }
  const auto hashed = [&](const char* key) { return reader.hashed(entry[key].expression(reader.names())); };
  const auto type = [&] { return reader.hashed(read_type(entry["type"], reader.names())); };
  if (has_key(entry, "local")) {
    entry.allow_only({"type", "local"});
    return {Argument::Kind::local, 0, hashed("local"), type()};
  }
  if (has_key(entry, "scratch")) {
    entry.allow_only({"type", "scratch", "zeroed"});
    variant.scratch.push_back({entry.key(), type(), hashed("scratch"), entry["zeroed"].flag()});
    if (variant.scratch.back().zeroed) reader.cover("zeroed");
    return {Argument::Kind::scratch, variant.scratch.size() - 1, std::nullopt, variant.scratch.back().type};
  }
  return read_scalar(entry, reader, operation);
}

}  // namespace

void read_buffer_arguments(const SpecEntry& table, const std::filesystem::path& folder, Operation& operation) {
  const Names names = sizes_and_traits_of(operation);
  const ContentsReader contents(folder, names);
  for (const SpecEntry& entry : table.members()) {
    if (!entry.is_table()) continue;
    const Names of_buffers{"access", "range", "fill", "file", "expected", "tolerance", "absolute_tolerance",
                           "type",   "shape"};
    Names of_any = of_buffers;
    of_any.insert(of_any.end(), {"value", "local", "scratch", "zeroed"});
    entry.allow_only(entry["shape"] ? of_buffers : of_any);
    if (!entry["shape"]) {
      if (entry["access"] || entry["range"] || entry["fill"] || entry["file"]) entry["shape"].complain("is missing");
      continue;
    }
    if (operation.buffers.size() == kMaxBuffers) entry.complain(fmt::format("there may be {} buffers", kMaxBuffers));
    operation.buffers.push_back(read_buffer(entry, contents, names, operation.names.size()));
    entry.declare(operation.names, entry.key() + "_alignment");
  }
}

std::vector<Argument> read_kernel_arguments(const SpecEntry& table, VariantReader& reader, Operation& operation,
                                            Variant& variant) {
  std::vector<Argument> arguments;
  Names names;
  for (const SpecEntry& entry : table.members()) {
    entry.declare(names, entry.identifier(true));
    reader.cover(entry.key());
    arguments.push_back(read_kernel_argument(entry, reader, operation, variant));
    arguments.back().name = entry.key();
    if (operation.scalars.size() > kMaxScalars) entry.complain(fmt::format("there may be {} scalars", kMaxScalars));
  }
  return arguments;
}

}  // namespace clhone
