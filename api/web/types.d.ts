// What the page reads of the API's replies, and its own state. Only the type checker sees this file.

/** JSON has no word for a non-finite number, so that is a string. */
type Value = number | bigint | string | boolean;
type Elements = ArrayLike<number | bigint> & { buffer: ArrayBuffer };
type Tolerance = { ulp?: number | bigint; rtol?: number; atol?: number; by_terms?: boolean };
type Arithmetic = string | object;
type Child = Node | string | number | false | null | undefined | Child[];

interface Quantization {
  scale: number | number[];
  zero_point: number | number[];
  axis?: number;
}
interface Described {
  name: string;
  datatype: string;
  shape: number[];
  quantization?: Quantization;
}
/** FP16 and BF16 elements are their bits. */
interface Tensor extends Described {
  data: Elements;
}
interface Case {
  op: string;
  opset?: number;
  arithmetic?: Arithmetic;
  attributes?: Record<string, any>;
  tolerance?: Tolerance;
  notes?: string[];
  inputs: (Tensor | null)[];
  outputs: Tensor[];
}

interface Port {
  name: string;
  type: string;
  description?: string;
  per_channel: boolean;
  optional: boolean;
  variadic: boolean;
  datatypes: string[];
  quantized: string[];
  may_be_quantized: string[];
}
interface Attribute {
  name: string;
  type: string;
  required: boolean;
  description?: string;
  default?: any;
  values?: Record<string, number>;
}
interface Signature {
  inputs: Port[];
  outputs: Port[];
  attributes: Attribute[];
}
interface OperatorSummary {
  name: string;
  dialect: string;
  summary: string;
  datatypes: string[];
  arithmetics: string[];
}
interface Operator extends OperatorSummary, Signature {
  elementwise: boolean;
  notes?: string;
  verified: string;
  tolerance: Tolerance;
  example: any;
  namesakes: { name: string; summary: string; notes?: string }[];
  versions?: (Signature & { since: number })[];
}

interface Finding {
  name: string;
  detail: string;
  op?: string;
  opset?: number;
  arithmetic?: Arithmetic;
  attributes?: Record<string, any>;
  explained?: number;
  mismatches?: number;
}
interface Comparison extends Described {
  match: boolean;
  elements: number;
  mismatches: number;
  tolerance: Tolerance;
  given?: object;
  max_abs_error: Value;
  max_rel_error: Value;
  max_ulp_error: Value;
  nan_mismatches: number;
  histogram: { from: number; to: number; count: number }[];
  first: { index: number; coordinates: number[]; expected: Value; actual: Value }[];
  worst: { index: number }[];
  clusters: Finding[];
}
interface Diagnosis {
  match: boolean;
  verdict: string;
  notes?: string[];
  causes: Finding[];
  also_fits: Finding[];
  near_misses: Finding[];
  next_step?: string | null;
}
interface Diff {
  agree: boolean;
  verdict: string;
  skipped: { reason: string }[];
  groups: {
    members: { op: string; arithmetic: Arithmetic }[];
    differences: Comparison[];
    outputs: Tensor[];
  }[];
}
interface Step {
  name: string;
  value: Value | Value[];
  detail: string;
}

interface ModelNode {
  node: number;
  op: string;
  name?: string;
  attributes: Record<string, any>;
  outputs: (string | null)[];
  input_indexes: (number | null)[];
  output_indexes: (number | null)[];
  subgraphs?: number[];
  problem?: string;
}
interface ModelTensor extends Described {
  index: number;
  constant: boolean;
  values?: Value[];
}
interface ModelGraph {
  /** These two are a subgraph's. */
  index?: number;
  name?: string;
  inputs: ModelTensor[];
  outputs: ModelTensor[];
  tensors: ModelTensor[];
  nodes: ModelNode[];
}
interface Model extends ModelGraph {
  name: string;
  format: string;
  subgraphs: ModelGraph[];
  unsupported: { op: string; reason: string; nodes: number[] }[];
}
interface NodeComparison extends Comparison {
  node: number;
  tensor: string;
  error: string;
  sqnr_db: Value | null;
  cosine: Value | null;
  read_as?: string;
}
interface Fallback {
  node: number;
  op: string;
}
interface Ran {
  arithmetic: Arithmetic;
  fallbacks: Fallback[];
}
interface ModelDiff extends Ran {
  arithmetics: (Ran & { arithmetic: string; nodes: NodeComparison[]; refusal?: string })[];
}
interface ModelVerdict extends Diagnosis, Ran {
  first_mismatch: {
    node: number;
    tensor: string;
    judged_as?: string;
    unchecked_nodes: number[];
  } | null;
  outputs: NodeComparison[];
  matched: Record<string, string>;
  ignored: string[];
}
interface Pair {
  node: number;
  name: string;
  reference: string;
  reference_node: number | null;
  error: string;
  transposed: boolean;
  sqnr_db: Value | null;
  own_sqnr_db: Value | null;
  cosine: Value | null;
}
interface PairVerdict extends Diagnosis {
  first_mismatch: (Pair & { tensor: string }) | null;
  pairs: Pair[];
  ranking: { node: number; op: string; name: string; sqnr_db: Value }[];
}

/** The reply of `inspect`, and the tensors of the reply of `shapes`. */
interface Subject {
  model: Model;
  inferred: Described[];
}
/** All that a report holds. server/report_file.c writes it too. An operator has no subject. */
interface Findings {
  verb: "inspect" | "diff" | "compare";
  reply?: any;
  subject?: Subject;
  reference?: Subject;
  settings: Record<string, any>;
}
/** A node; or a graph's input or output, which has no number. */
interface Vertex extends Partial<Omit<ModelNode, "outputs">> {
  op: string;
  inputs: (ModelTensor | undefined)[];
  outputs: ModelTensor[];
  graph: Graph;
  /** By input: the vertex that writes it. */
  reads: (Vertex | undefined)[];
  feeds: Vertex[];
}
interface Graph {
  title: string;
  index: number;
  vertices: Vertex[];
}
interface Outline {
  model: Model;
  graphs: Graph[];
  nodes: Map<number, Vertex>;
}
/** How a node looks. Its tone is a class of the style sheet. */
interface Mark {
  tone: string;
  label: string;
  figure: string;
}
interface Series {
  name: string;
  isSqnr: boolean;
  points: { node: number; value: number; tone: string }[];
}
interface Judgement {
  marks: Map<number, Mark>;
  first?: number;
  /** For two models. Twins are a node of B, then its counterpart in A. */
  reference?: { marks: Map<number, Mark>; twins: number[][] };
  measured: Described[];
  headings: string[];
  cellsOf: (node: number) => Child[];
  series: Series[];
}
/** `called` is how a button's label speaks of the node. */
type NodeActions = (node: number, called: string) => Child;

/** A tensor as typed: the server alone turns text into numbers. An output's values are the user's. */
interface Slot {
  name: string;
  isUsed: boolean;
  datatype: string;
  shape: string;
  scale: string;
  zero_point: string;
  axis: string;
  text: string;
  file: File | null;
}
interface Draft {
  /** Under which the browser keeps it. */
  id: number;
  operator: Operator;
  opset: string;
  arithmetic: string;
  attributes: Record<string, string>;
  tolerance: Record<string, string>;
  inputs: Slot[];
  outputs: Slot[];
}
/** What a reading needs: the draft, the case that the server made of it, and a way to change it. */
interface Bench {
  draft: Draft;
  result: Case;
  signal: AbortSignal;
  onChange: () => void;
}

interface JSON {
  rawJSON(text: string): object;
  parse(text: string, reviver: (key: string, value: any, context: { source: string }) => any): any;
}
declare class CompressionStream extends TransformStream {
  constructor(format: string);
}
declare class DecompressionStream extends TransformStream {
  constructor(format: string);
}
