// An INT8 LeakyRelu for ratios below 1. With TIES_UP, its shift rounds as hardware often does and
// TensorFlow Lite's reference does not.
module leaky_relu #(
    parameter bit TIES_UP = 0
) (
    input  logic clock,
    input  byte  x,
    input  int   x_zero,
    input  int   y_zero,
    input  int   multipliers[2],  // for inputs at or above the zero point, and for those below
    input  int   right_shifts[2],
    output byte  y
);
  longint centred, high, half, code;
  logic is_negative;

  always_comb begin
    centred = longint'(x) - longint'(x_zero);
    is_negative = centred < 0;
    high = (centred * longint'(multipliers[is_negative]) + (64'sd1 <<< 30)) >>> 31;
    half = (64'sd1 <<< right_shifts[is_negative]) >>> 1;
    if (!TIES_UP && high < 0 && half > 0) half -= 1;
    code = ((high + half) >>> right_shifts[is_negative]) + longint'(y_zero);
  end

  always_ff @(posedge clock) y <= code < -128 ? -8'sd128 : code > 127 ? 8'sd127 : byte'(code);
endmodule
