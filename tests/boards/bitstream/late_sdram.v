// The iCESugar-Pro's top level at 60 MHz, beside an SDRAM whose data come back +delay ps late.
// It prints the busy and error LEDs once the start-up test of that memory has ended.
`timescale 1ns / 1ps
module late_sdram;
    integer delay_ps;
    initial if (!$value$plusargs("delay=%d", delay_ps)) $fatal(1, "there is no +delay");
    localparam WRITE = 3'b100, READ = 3'b101;
    reg oscillator = 0;
    always #8.333 oscillator = !oscillator;
    wire clk25 = oscillator, rx = 1;
    wire clk, ras, cas, we, busy, error;
    wire [1:0] bank;
    wire [12:0] address;
    wire [15:0] dq;
    board board (
        .clk25_0__io(clk25), .uart_0__rx__io(rx), .rgb_led_0__b__io(busy), .rgb_led_0__r__io(error),
        .sdram_0__clk__io(clk), .sdram_0__ras__io(ras), .sdram_0__cas__io(cas),
        .sdram_0__we__io(we), .sdram_0__ba__io(bank), .sdram_0__a__io(address), .sdram_0__dq__io(dq)
    );

    // Bursts of four, at a CAS latency of 2. That test stays within each bank's first row.
    reg [15:0] cells [0:2047], out = 16'bz;
    reg [10:0] place;
    reg [3:0] writing = 0, reading = 0;
    assign dq = out;
    always @(posedge clk) begin
        out <= #(delay_ps / 1000.0) reading[0] ? cells[place] : 16'bz;
        if (reading[0]) place = place + 1;
        {writing, reading} = {writing >> 1, reading >> 1};
        if ({ras, cas, we} == READ) {place, reading} = {bank, address[8:0], 4'hF};
        if ({ras, cas, we} == WRITE) {place, writing} = {bank, address[8:0], 4'hF};
        if (writing[0]) begin
            cells[place] = dq;
            place = place + 1;
        end
    end

    initial begin
        #1000 board.pll.locked = 1;
        #100_000 wait (busy !== 1);
        #100 $display("busy %b, error %b", busy, error);
        $finish;
    end
    initial #2_000_000 $fatal(1, "the test of the memory never ends");
endmodule
