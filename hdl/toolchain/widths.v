// A Yosys techmap. It gives an operator's operands and result one width, so that the Verilog that
// is written has no implicit extension or truncation for a linter to warn of.

`define WIDER(a, b) ((a) > (b) ? (a) : (b))

(* techmap_celltype = "$add $sub $mul $and $or $xor $eq $ne $lt $le $gt $ge $shl $shr $sshr $shift" *)
module binary (A, B, Y);
    parameter _TECHMAP_CELLTYPE_ = "";
    parameter A_SIGNED = 0, B_SIGNED = 0, A_WIDTH = 1, B_WIDTH = 1, Y_WIDTH = 1;
    input [A_WIDTH-1:0] A;
    input [B_WIDTH-1:0] B;
    output [Y_WIDTH-1:0] Y;

    localparam KIND = _TECHMAP_CELLTYPE_;
    localparam SHIFTS = KIND == "$shl" || KIND == "$shr" || KIND == "$sshr" || KIND == "$shift";
    localparam COMPARES = KIND == "$eq" || KIND == "$ne" || KIND == "$lt" || KIND == "$le"
        || KIND == "$gt" || KIND == "$ge";
    localparam WIDTH = `WIDER(`WIDER(A_WIDTH, Y_WIDTH), SHIFTS ? 0 : B_WIDTH);
    localparam RIGHT = SHIFTS ? B_WIDTH : WIDTH, RESULT = COMPARES ? 1 : WIDTH;
    wire _TECHMAP_FAIL_ = A_WIDTH == WIDTH && B_WIDTH == RIGHT && Y_WIDTH == RESULT;

    // Amaranth writes a zero with no bits at all, for which the port above would have two.
    wire [WIDTH-1:0] a = A_WIDTH ? {{WIDTH{A_SIGNED ? A[A_WIDTH-1] : 1'b0}}, A} : 0;
    wire [RIGHT-1:0] b = B_WIDTH ? {{WIDTH{B_SIGNED ? B[B_WIDTH-1] : 1'b0}}, B} : 0;
    wire [RESULT-1:0] y;
    (* techmap_chtype = KIND *) _TECHMAP_PLACEHOLDER_ #(
        .A_SIGNED(A_SIGNED), .B_SIGNED(B_SIGNED), .A_WIDTH(WIDTH), .B_WIDTH(RIGHT), .Y_WIDTH(RESULT)
    ) _TECHMAP_REPLACE_ (.A(a), .B(b), .Y(y));
    assign Y = y;
endmodule

(* techmap_celltype = "$neg $not" *)
module unary (A, Y);
    parameter _TECHMAP_CELLTYPE_ = "";
    parameter A_SIGNED = 0, A_WIDTH = 1, Y_WIDTH = 1;
    input [A_WIDTH-1:0] A;
    output [Y_WIDTH-1:0] Y;
    wire _TECHMAP_FAIL_ = A_WIDTH == Y_WIDTH;

    wire [Y_WIDTH-1:0] a = {{Y_WIDTH{A_SIGNED ? A[A_WIDTH-1] : 1'b0}}, A};
    (* techmap_chtype = _TECHMAP_CELLTYPE_ *) _TECHMAP_PLACEHOLDER_ #(
        .A_SIGNED(A_SIGNED), .A_WIDTH(Y_WIDTH), .Y_WIDTH(Y_WIDTH)
    ) _TECHMAP_REPLACE_ (.A(a), .Y(Y));
endmodule

(* techmap_celltype = "$logic_not" *)
module is_zero (A, Y);
    parameter A_SIGNED = 0, A_WIDTH = 1, Y_WIDTH = 1;
    input [A_WIDTH-1:0] A;
    output [Y_WIDTH-1:0] Y;
    wire any = |A;
    wire none = ~any;
    assign Y = none;
endmodule
