import { adminCommand } from './admin.ts';
import { backupCommand, restoreCommand } from './backup.ts';
import { corpusCommand } from './corpus.ts';
import { diffCommand } from './diff.ts';
import { enginesCommand } from './engines.ts';
import { evaluateCommand } from './evaluate.ts';
import { findingsCommand, reproduceCommand, retestCommand, shrinkCommand } from './findings.ts';
import { frameworksCommand } from './frameworks.ts';
import { gateCommand } from './gate.ts';
import { gradeCommand } from './grade.ts';
import { importCommand } from './import.ts';
import { initCommand } from './init.ts';
import { mcpCommand } from './mcp.ts';
import { practiceCommand } from './practice.ts';
import { reportCommand } from './report.ts';
import { scanCommand } from './scan.ts';
import { apiCommand, serveCommand, workerCommand } from './serve.ts';
import { tapMcpCommand } from './tap-mcp.ts';

export const COMMANDS = [
  adminCommand,
  apiCommand,
  backupCommand,
  restoreCommand,
  corpusCommand,
  diffCommand,
  enginesCommand,
  evaluateCommand,
  findingsCommand,
  frameworksCommand,
  gateCommand,
  gradeCommand,
  importCommand,
  initCommand,
  mcpCommand,
  practiceCommand,
  reportCommand,
  reproduceCommand,
  retestCommand,
  scanCommand,
  serveCommand,
  shrinkCommand,
  tapMcpCommand,
  workerCommand,
];
