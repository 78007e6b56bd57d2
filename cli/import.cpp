#include "datasets/import.hpp"

#include "cli/commands.hpp"
#include "core/text.hpp"
#include "datasets/splits.hpp"

namespace clocksmith {

void import_command(CommandLine& line) {
  DataRequest request{.need = Need::proof};
  std::string out;
  request.data = line.require(text_field("out", out, "the folder")).accept_data(request).parse(1, 1).front();
  const DatasetPtr data = open_data(request);
  // As photos, they would lose the mark by which a model knows that it has seen them.
  if (is_rendered(*data)) line.refuse(strf("{} holds rendered clocks, which `generate` stores. Import real data.", request.data));
  import_data(*data, out);
  print(strf("{} holds {} images.\n", out, data->size()));
}

}  // namespace clocksmith
