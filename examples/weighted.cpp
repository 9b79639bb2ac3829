// A Connect Four agent that speaks the line protocol. Its one argument, which `tune` can vary,
// is the weight of playing near the middle column.
//
//   g++ -O2 -o bot examples/weighted.cpp
//   plyground run --game connect4 --agent "cpp=stdio:./bot {middle},middle=1.0" random
#include <algorithm>
#include <cmath>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

using Board = std::vector<std::string>;  // The rows, from the top down.

// Returns the cell's character, or a space for a place outside the board.
char cell(const Board& board, int row, int column) {
    int height = board.size(), width = board[0].size();
    bool is_inside = 0 <= row && row < height && 0 <= column && column < width;
    return is_inside ? board[row][column] : ' ';
}

// Returns the length of the longest line that `stone` would complete in this column.
int longest_line(const Board& board, int column, char stone) {
    int row = 0;
    while (cell(board, row + 1, column) == '.') row++;
    int longest = 0;
    for (auto [down, right] : {std::pair{0, 1}, {1, 0}, {1, 1}, {1, -1}}) {
        int length = 1;
        for (int way : {1, -1}) {
            for (int step = way; cell(board, row + step * down, column + step * right) == stone;) {
                length++;
                step += way;
            }
        }
        longest = std::max(longest, length);
    }
    return longest;
}

// A win is best, and then a block. Otherwise a long line is weighed against the middle column.
double value_of(const Board& board, int column, char ours, double middle) {
    int length = longest_line(board, column, ours);
    if (length >= 4) return 2000;
    if (longest_line(board, column, ours == 'X' ? 'O' : 'X') >= 4) return 1000;
    return length - middle * std::abs(column - (board[0].size() - 1) / 2.0);
}

int main(int count, char** arguments) {
    double middle = count > 1 ? std::stod(arguments[1]) : 0;
    char ours = 'X';
    Board board;

    for (std::string line; std::getline(std::cin, line);) {
        std::istringstream words(line);
        std::string keyword;
        words >> keyword;

        // std::endl flushes. An answer that stays in a buffer loses on time.
        if (keyword == "match") {
            std::string game, seat;
            words >> game >> seat;
            ours = seat == "first" ? 'X' : 'O';
            std::cout << "ready" << std::endl;
        } else if (keyword == "state") {
            board.clear();
            for (std::string row; std::getline(words >> std::ws, row, '/');) board.push_back(row);
        } else if (keyword == "choose") {
            int best_move = 0;
            double best_value = -INFINITY;
            for (int move; words >> move;) {
                double value = value_of(board, move - 1, ours, middle);
                if (value > best_value) {
                    best_move = move;
                    best_value = value;
                }
            }
            std::cout << "move " << best_move << std::endl;
        }
    }
}
