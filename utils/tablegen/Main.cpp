// mcr-tablegen SOURCE FOLDER: writes the tables of the target whose folder holds SOURCE.
#include "LlvmReader.h"
#include "UnitOrder.h"
#include "Writer.h"
#include "YamlReader.h"

#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

namespace {

/// Leaves an up-to-date file alone, so that what includes it is not rebuilt.
llvm::Error update(const std::string& path, const std::string& text) {
  if (const auto old = llvm::MemoryBuffer::getFile(path); old && (*old)->getBuffer() == text)
    return llvm::Error::success();
  return llvm::writeToOutput(path, [&](llvm::raw_ostream& out) {
    out << text;
    return llvm::Error::success();
  });
}

} // namespace

int main(int argc, char** argv) {
  using namespace mcr::tablegen;
  if (argc != 3) {
    llvm::errs() << "usage: mcr-tablegen SOURCE FOLDER\n";
    return 2;
  }
  const std::string source = argv[1];
  const std::string folder = argv[2];
  const llvm::ExitOnError check(source + ": error: ");
  const auto text = check(llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(source)));

  const bool isRecipe = llvm::sys::path::filename(source) == "llvm.yaml";
  Model model = check(isRecipe ? readFromLlvm(*text) : readFromYaml(*text));
  model.name = llvm::sys::path::filename(llvm::sys::path::parent_path(source));
  if (const std::string problem = findExceededLimit(model); !problem.empty())
    check(llvm::createStringError(problem));
  packUnits(model);

  check(llvm::errorCodeToError(llvm::sys::fs::create_directories(folder)));
  check(update(folder + "/Tables.h", writeConstants(model)));
  check(update(folder + "/RareOpcodes.h", writeRareOpcodes(model)));
  check(update(folder + "/Tables.cpp", writeTables(model)));
}
