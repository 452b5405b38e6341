// Proves that the input and the output read the same values, by carrying equations backward.
//
// Where both programs read an operand, the bits read in one must equal those read in the other. Going back
// over a move, in either program, puts its source in place of its destination. Going back over an instruction
// that both have settles each equation between its two results, and refutes one that has only the input's
// result. An equation whose input side was never defined asks for nothing. Equations do not affect each
// other, so each crosses each block at most once, only live values cost anything, and the answer is exact for
// every path through the graph. (The method is that of Rideau and Leroy's validator of register allocation.)
#pragma once

#include "check/RegisterLayout.h"

#include <array>

namespace mcr::check {

/// Indexes the pairs below.
enum Side : std::uint8_t { Before, After };

// The places that are not storage. The low bits number a constant, or the step that lost a value.
inline constexpr Place kConstant = 1U << 30, kLost = 1U << 31;
/// Lost, but by no step.
inline constexpr Place kNowhere = ~Place{0};
constexpr bool isStorage(Place place) { return place < kConstant; }

struct Equation {
  std::array<Place, 2> place;
  std::array<std::uint16_t, 2> offset;
  std::uint32_t bits;
  std::uint32_t reader; ///< The step that asked for it.
};

struct Step {
  enum class Kind : std::uint8_t {
    Read,   ///< Asks for an equation.
    Define, ///< Both programs write the same result.
    /// On one side, `place[0]` gets `place[1]`. It runs in parallel with the moves that follow, up to a
    /// `Move`.
    ParallelMove,
    Move,
    Call,      ///< Both programs lose what the mask `place[0]` does not preserve.
    EarlyExit, ///< Control leaves here along the node's early edges.
  };

  Kind kind;
  Side side;
  std::uint16_t bits;
  std::array<std::uint16_t, 2> offset;
  std::array<Place, 2> place;
  const Instr* instr;
};

/// A graph whose nodes hold steps, last step first. Nodes should be numbered in postorder.
struct StepGraph {
  struct Edge {
    std::uint32_t to;
    bool isEarly;
  };
  struct Node {
    std::uint32_t endOfSteps, endOfEdges;
  };

  /// Ends a node, which holds what was added since the one before.
  void closeNode() {
    nodes.push_back({static_cast<std::uint32_t>(steps.size()), static_cast<std::uint32_t>(edges.size())});
  }

  std::vector<Step> steps;
  std::vector<Edge> edges;
  std::vector<Node> nodes;
  std::uint32_t numPlaces = 0;
};

/// What the solver cannot tell from the graph.
class EquationJudge {
public:
  virtual ~EquationJudge() = default;
  virtual bool sameConstant(const Equation& equation) = 0;
  /// The places that a call may change.
  virtual std::span<const PhysReg> containers() = 0;
  virtual std::span<const Segment> clobbered(PhysReg container, MaskId mask) = 0;
  /// The input has a value, from `definition` if that is known, which the output lacks.
  [[noreturn]] virtual void refute(const Equation& equation, const Step* definition) = 0;
};

/// Returns what must hold at the start of the last node, which nothing may lead to.
std::vector<Equation> solveEquations(const StepGraph& graph, EquationJudge& judge);

} // namespace mcr::check
