// The memory on the chip's `memory` port. sim/memory.py has its words and its timing.

namespace {

struct Memory {
    uint64_t *words = nullptr;
    unsigned address_bits = 0, latency = 0, access = 0;
    bool forgot = false; // The words are to be wiped, and the memory is busy until they have been.

    // Time runs only while there is something to wait for. A reply is kept by when it is due.
    static constexpr unsigned LONGEST_LATENCY = 32;
    unsigned now = 0, occupied = 0, due = 0;
    uint64_t replies[LONGEST_LATENCY] = {};
    bool active = false;
};

#ifdef HAS_MEMORY

constexpr Word BUSY = 1 << 5; // As in TableStatus.

// Sets the chip's inputs for the coming cycle.
inline void serve(Memory &memory, Design &chip) {
    Word pins[2];
    read_memory_pins(chip, pins);
    auto [asked, forget] = pins;
    if (!(asked | forget | memory.active))
        return;

    memory.forgot |= forget;
    chip.memory__status = memory.address_bits | BUSY * memory.forgot;
    memory.now++;
    memory.due >>= 1;
    memory.occupied -= memory.occupied > 0;
    chip.memory__reply__valid = memory.due & 1;
    chip.memory__reply__payload = memory.replies[memory.now % Memory::LONGEST_LATENCY];
    chip.memory__request__ready = asked && !memory.occupied && !memory.forgot;
    if (chip.memory__request__ready) {
        Word request[3];
        read_request(chip, request);
        auto [address, write, word] = request;
        uint64_t *place = memory.words + address % (Word{1} << memory.address_bits);
        memory.occupied = memory.access;
        if (write) { // Other threads use the same words.
            __atomic_store_n(place, word, __ATOMIC_RELAXED);
        } else {
            unsigned then = (memory.now + memory.latency) % Memory::LONGEST_LATENCY;
            memory.replies[then] = __atomic_load_n(place, __ATOMIC_RELAXED);
            memory.due |= 1u << memory.latency;
        }
    }
    memory.active = memory.due | memory.occupied;
}

#else

inline void serve(Memory &, Design &) {}

#endif

} // namespace
