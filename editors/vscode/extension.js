// Starts `leaklint --lsp`. Everything else is the server's work.
const { commands, window, workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const documentSelector = [
  { language: "python", scheme: "file" },
  { language: "python", scheme: "untitled" },
  { language: "python", notebook: "jupyter-notebook" },
];

let client;

async function activate(context) {
  const outputChannel = window.createOutputChannel("leaklint");
  let started = start(context, outputChannel);
  // One after the other, so that two quick changes of the settings leave one server.
  const restart = () => (started = started.then(deactivate).then(() => start(context, outputChannel)));
  context.subscriptions.push(
    outputChannel,
    commands.registerCommand("leaklint.restart", restart),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("leaklint") && restart()),
    workspace.onDidGrantWorkspaceTrust(restart),
  );
}

async function start(context, outputChannel) {
  const settings = workspace.getConfiguration("leaklint");
  const server = { command: settings.get("path"), args: ["--lsp", ...settings.get("args")] };
  // Windows looks for a command in the working directory first.
  if (!workspace.isTrusted) server.options = { cwd: context.extensionPath };
  client = new LanguageClient("leaklint", server, { documentSelector, outputChannel });
  try {
    await client.start();
  } catch {
    window.showErrorMessage(
      `Could not start "${server.command} --lsp". Install leaklint with its lsp extra, ` +
        "and give the path of its command in the setting leaklint.path.",
    );
  }
}

async function deactivate() {
  if (client?.isRunning()) await client.dispose();
}

module.exports = { activate, deactivate };
