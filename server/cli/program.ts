import { homedir } from "node:os";
import { join } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { version } from "../../package.json";
import { URL_IMPORT_LIMITS } from "../../src/core/url-import";

const DIRECTORY_OPTION = ["--dir <directory>", "the workspace (default: ~/Burnish)"] as const;

function createIntegerParser(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && +text >= min && +text <= max) return +text;
    throw new InvalidArgumentError(`Expected an integer from ${min} to ${max}.`);
  };
}

const MAX_PAGES_OPTION = [
  "--max-pages <number>",
  "for a URL, the number of pages to import (default: 1)",
  createIntegerParser(1, URL_IMPORT_LIMITS.pages),
] as const;

function appendValue(value: string, values: string[] = []): string[] {
  return [...values, value];
}

/** Returns the options of `command`. `--dir` is accepted both before and after the command name. */
function getOptions<Options>(command: Command): Options & { dir: string } {
  const dir = command.opts().dir ?? command.parent?.opts().dir ?? join(homedir(), "Burnish");
  return { ...(command.opts() as Options), dir };
}

/** Each command imports its module lazily, so that `--help` and usage errors do not wait for the server's modules to load. */
export function createProgram(): Command {
  const program = new Command("burnish")
    .description("A studio for designers: fan out variations, pick the best, and improve pages card by card.")
    .usage("[options] [command]\n\nWith no command, serves the studio and opens it.")
    .version(version)
    .exitOverride()
    .showHelpAfterError("Add --help to see the usage.")
    .enablePositionalOptions()
    .option(...DIRECTORY_OPTION)
    .option("--port <number>", "0 takes any free port", createIntegerParser(0, 65535), 4747)
    .option("--host <address>", "any address but loopback requires a token", "127.0.0.1")
    .option("--no-open", "do not open a browser")
    .addHelpText(
      "after",
      "\nExit status: 0 on success, 1 when the work failed, 2 for a usage error or an invalid file.",
    )
    .action(async (_, command) => (await import("./serve")).runServeCommand(getOptions(command)));

  program
    .command("run")
    .description("run a workflow, and print the files that it saved")
    .argument("<workflow>", "a workflow's .json or .zip file, or the name of a template")
    .option(...DIRECTORY_OPTION)
    .option("--set <node.field=value>", "change a setting; may be repeated", appendValue)
    .option("--input <name=value>", "give a value to an input, for this run only; may be repeated", appendValue)
    .option("--out <directory>", "also put the saved files in this directory")
    .option("--json", "print the whole run as JSON")
    .addHelpText(
      "after",
      "\nExamples:\n  burnish run pick-a-mark --set fan.count=12 --out marks\n  burnish run logo.json --json",
    )
    .action(async (source: string, _, command) =>
      (await import("./run")).runWorkflowCommand(source, getOptions(command)),
    );

  program
    .command("iterate")
    .description("improve a page, or write one from a goal, and print the result")
    .argument("[page]", "an HTML file, the directory or zip of a site, or a URL")
    .requiredOption("--goal <text>", "what the page is for, and how it should feel")
    .option(...DIRECTORY_OPTION)
    .option(
      "--rounds <number>",
      "the maximum number of rounds; the best page is kept (default: 1, or 5 with --until)",
      createIntegerParser(1, 100),
    )
    .option("--until <score>", "stop once a page scores this, of 100", createIntegerParser(0, 100))
    .option("--code-model <slug>", "the model that changes the page")
    .option("--vision-model <slug>", "the model that critiques it")
    .option("--page <path>", "the page of the site to work on (default: its entry page)")
    .option(...MAX_PAGES_OPTION)
    .option("--out <file|dir/>", "write the page as one file, or the whole site into a directory or a .zip")
    .option("--patch <file>", "write the changes as a patch for git apply")
    .option("--force", "let --out and --patch replace files that have other content")
    .option("--json", "print the last iteration as JSON")
    .addHelpText(
      "after",
      '\nExamples:\n  burnish iterate index.html --goal "Calm and readable" --rounds 3 --out better.html\n  burnish iterate site --page about.html --goal "Warmer" --patch warmer.patch',
    )
    .action(async (page: string | undefined, _, command) =>
      (await import("./iterate")).runIterateCommand(page, getOptions(command)),
    );

  program
    .command("audit")
    .description("check a page or a site at every width and in every state, with no model")
    .argument("<page>", "an HTML file, the directory or zip of a site, or a URL")
    .option(...DIRECTORY_OPTION)
    .option("--page <path>", "the page of the site to check (default: all of them)")
    .option(...MAX_PAGES_OPTION)
    .option(
      "--brand <file>",
      "also report the colours and fonts that are not in this DESIGN.md, token file or PDF guide",
    )
    .option("--json", "print the problems as JSON")
    .addHelpText(
      "after",
      "\nExit status: 0 if nothing was found, 1 if there are problems or a check did not finish.\n\nExamples:\n  burnish audit site\n  burnish audit http://localhost:3000 --json",
    )
    .action(async (source: string, _, command) =>
      (await import("./audit")).runAuditCommand(source, getOptions(command)),
    );

  program
    .command("mcp")
    .description("serve MCP on standard input and output, for an agent such as Claude Code, Cursor or Codex")
    .option(...DIRECTORY_OPTION)
    .option("--root <directory>", "the only directory that the agent reads and writes (default: the current one)")
    .option("--port <number>", "the preferred port of the studio, if none is running", createIntegerParser(0, 65535), 0)
    .action(async (_, command) => (await import("../mcp/command")).runMcpCommand(getOptions(command)));

  program
    .command("background-studio", { hidden: true })
    .option(...DIRECTORY_OPTION)
    .option("--port <number>", "the preferred port", createIntegerParser(0, 65535), 0)
    .action(async (_, command) => (await import("./background-studio")).runBackgroundStudio(getOptions(command)));

  program
    .command("doctor")
    .description("check the browser, the keys and the workspace")
    .option(...DIRECTORY_OPTION)
    .option("--install-browser", "install a Chromium if there is none")
    .action(async (_, command) => (await import("./doctor")).runDoctorCommand(getOptions(command)));

  return program;
}
