// Dense and sparse linear algebra: deep loop nests and many vector values (libeigen3-dev).
#include <Eigen/Dense>
#include <Eigen/Sparse>
#include <cstdio>

#ifndef ROUNDS
#define ROUNDS 1
#endif

int main() {
  // Blocking otherwise follows the machine's caches, and with it the work done.
  Eigen::setCpuCacheSizes(32 << 10, 256 << 10, 4 << 20);
  const int size = 72, cells = 30 * 30;
  double total = 0;
  for (int round = 0; round < ROUNDS; ++round) {
    const Eigen::MatrixXd a = Eigen::MatrixXd::NullaryExpr(
        size, size, [](Eigen::Index row, Eigen::Index column) { return (row * 7 + column * column) % 23 + 40.0 * (row == column); });
    const Eigen::MatrixXd square = a * a.transpose();
    total += a.partialPivLu().inverse().trace() + a.householderQr().logAbsDeterminant();
    total += Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>(square).eigenvalues()(0);

    std::vector<Eigen::Triplet<double>> entries;
    for (int cell = 0; cell < cells; ++cell)
      for (const int neighbour : {cell - 30, cell - 1, cell, cell + 1, cell + 30})
        if (neighbour >= 0 && neighbour < cells)
          entries.emplace_back(cell, neighbour, neighbour == cell ? 5 : -1);
    Eigen::SparseMatrix<double> grid(cells, cells);
    grid.setFromTriplets(entries.begin(), entries.end());
    total += Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>>(grid).solve(Eigen::VectorXd::Ones(cells)).sum();
    total += Eigen::SparseMatrix<double>(grid * grid).sum();
  }
  std::printf("%.6f\n", total);
}
