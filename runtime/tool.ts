/** A program that is installed once for each user, outside the data directory. */
export interface Tool<Settings = unknown> {
  version: string;
  installed(where: { toolsDir: string; settings?: Settings }): boolean;
  install(request: { toolsDir: string; full: boolean; log: (line: string) => void }): Promise<void>;
}
