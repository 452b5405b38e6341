#include "Generator.h"

#include <iostream>

namespace mcr::generate {
namespace {

constexpr const char* kUsage = R"(usage: mcr-generate PROFILE [-seed=N] [-count=N] [-size=PERCENT] [-ssa]
Prints a MIR file with a random function for each of COUNT seeds, from SEED up.
)";

struct Request {
  std::string profile;
  std::uint64_t seed = 1, count = 1;
  Shape shape;
};

std::optional<Request> parseArguments(std::span<char*> arguments) {
  Request request;
  for (llvm::StringRef argument : arguments) {
    bool isBad = false;
    if (argument.consume_front("-seed="))
      isBad = argument.getAsInteger(10, request.seed);
    else if (argument.consume_front("-count="))
      isBad = argument.getAsInteger(10, request.count);
    else if (argument.consume_front("-size="))
      isBad = argument.getAsInteger(10, request.shape.size);
    else if (argument == "-ssa")
      request.shape.isSsa = true;
    else
      isBad = argument.starts_with("-") || !std::exchange(request.profile, argument.str()).empty();
    if (isBad)
      return std::nullopt;
  }
  return request.profile.empty() ? std::nullopt : std::optional(request);
}

void printModule(const Request& request) {
  const Profile profile(request.profile);
  const Classes classes(profile);
  std::string attributes;
  if (!profile.spec.cpu.empty())
    attributes += R"( "target-cpu"=")" + profile.spec.cpu + '"';
  if (!profile.spec.features.empty())
    attributes += R"( "target-features"=")" + profile.spec.features + '"';
  std::string definitions, documents;
  for (std::uint64_t at = 0; at < request.count; ++at) {
    for (const Draft& draft : generateFunctions(profile, classes, request.seed + at, request.shape)) {
      definitions += printDefinition(draft, attributes);
      documents += printDocument(draft, profile.description());
    }
  }
  std::cout << "--- |\n  target triple = \"" << profile.spec.triple << "\"\n"
            << definitions << "...\n"
            << documents << std::flush;
}

} // namespace
} // namespace mcr::generate

int main(int argc, char** argv) {
  using namespace mcr::generate;
  const std::optional<Request> request = parseArguments({argv + 1, argv + argc});
  if (!request) {
    std::cerr << kUsage;
    return 2;
  }
  try {
    printModule(*request);
  } catch (const ProfileError& error) {
    std::cerr << "mcr-generate: error: " << error.what() << '\n';
    return 1;
  }
  return std::cout ? 0 : 1;
}
