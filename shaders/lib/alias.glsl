// Walker's alias method picks among any weights in constant time: choose a slot uniformly, then
// toss a coin between its own entry and one other. engine/tracing/alias.py makes the tables.
#include "lib/directions.glsl"

struct AliasSlot {
    float own_share;
    uint other;
};

uint slot_at(float u, uint count) {
    return min(uint(u * float(count)), count - 1u);
}

// The coin is left uniform again, so it can be used once more.
uint toss(AliasSlot slot, uint own, inout float coin) {
    bool is_own = coin < slot.own_share;
    coin = is_own ? coin / slot.own_share : (coin - slot.own_share) / (1.0 - slot.own_share);
    coin = min(coin, BELOW_ONE);
    return is_own ? own : slot.other;
}
