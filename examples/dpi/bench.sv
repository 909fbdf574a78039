// Programs the design with the reference's constants, drives every code through it, and has opserve
// judge what comes out.
module bench #(
    parameter bit TIES_UP = 0
);
  localparam int CODES = 256;

  import "DPI-C" function int reference_constant(input byte x, input string name);
  import "DPI-C" function int reference_compare(input byte xs[CODES], input byte ys[CODES]);

  logic clock = 0;
  byte x, y, xs[CODES], ys[CODES];
  int x_zero, y_zero, multipliers[2], right_shifts[2];

  leaky_relu #(.TIES_UP(TIES_UP)) unit (.*);

  initial begin
    x_zero = reference_constant(0, "input_zero_point");
    y_zero = reference_constant(0, "output_zero_point");
    multipliers[0] = reference_constant(127, "positive_multiplier");
    multipliers[1] = reference_constant(-128, "negative_multiplier");
    right_shifts[0] = -reference_constant(127, "positive_shift");
    right_shifts[1] = -reference_constant(-128, "negative_shift");

    for (int i = 0; i < CODES; i++) begin
      x = byte'(i);
      #1 clock = 1;
      #1 clock = 0;
      xs[i] = x;
      ys[i] = y;
    end
    if (reference_compare(xs, ys) != 0) $fatal(1, "the design departs from the reference");
    $finish;
  end
endmodule
