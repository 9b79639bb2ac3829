// An agent that speaks the line protocol. It plays coins perfectly, and other games at random.
//
//   g++ -O2 -o bot examples/cpp/bot.cpp
//   plyground run --game coins --agent cpp=stdio:./bot random
#include <iostream>
#include <random>
#include <sstream>
#include <string>
#include <vector>

int main() {
    std::mt19937 random;
    bool is_coins = false;
    int coins = 0;

    for (std::string line; std::getline(std::cin, line);) {
        std::istringstream words(line);
        std::string keyword;
        words >> keyword;

        // std::endl flushes. An answer that stays in a buffer loses on time.
        if (keyword == "match") {
            std::string game, seat;
            unsigned long seed;
            words >> game >> seat >> seed;
            is_coins = game.substr(0, game.find(':')) == "coins";
            random.seed(seed);
            std::cout << "ready" << std::endl;
        } else if (keyword == "state" && is_coins) {
            words >> coins;
        } else if (keyword == "choose") {
            std::vector<std::string> moves;
            for (std::string move; words >> move;) moves.push_back(move);
            // Whoever faces one more than a multiple of four is lost.
            int take = is_coins ? (coins - 1) % 4 : 0;
            std::cout << "move " << moves[take ? take - 1 : random() % moves.size()] << std::endl;
        }
    }
}
