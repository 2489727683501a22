// Puts the HX8K's serial line on stdin and stdout, as numbers in hex, one to a line. Each number read
// is a byte to send, or 100 for as long a pause. 200 is echoed, to show how far time has got.
module pins #(parameter BIT_CYCLES = 0);
    localparam STDIN = 32'h8000_0000, BIT = 2 * BIT_CYCLES;
    reg clk = 0, rx = 1;
    wire tx;
    chip chip (.clk12_0__io(clk), .uart_0__rx__io(rx), .uart_0__tx__io(tx));
    always #1 clk = !clk;

    reg [9:0] order, frame;
    initial begin
        while ($fscanf(STDIN, "%h", order) == 1) begin
            frame = order[8] ? ~0 : {1'b1, order[7:0], 1'b0};
            if (order[9]) begin
                $display("200");
                $fflush;
            end else repeat (10) #BIT {frame, rx} = {1'b1, frame};
        end
        $finish;
    end

    reg [7:0] heard;
    always @(negedge tx) begin
        #(BIT / 2);
        repeat (8) #BIT heard = {tx, heard[7:1]};
        #BIT if (tx) $display("%h", heard);
    end
endmodule
