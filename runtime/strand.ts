export interface Strand {
  enter(): Promise<() => void>;
}
