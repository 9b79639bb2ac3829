"""Uses the agents' searches to solve positions, trace trees and review matches."""
