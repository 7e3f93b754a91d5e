// SPDX-License-Identifier: GPL-2.0-or-later
const { LanguageClient } = require("vscode-languageclient/node");

const client = new LanguageClient("Tapwright", { command: "stap", args: ["--language-server"] },
	{ documentSelector: [{ language: "stap" }] });

exports.activate = () => client.start();
exports.deactivate = () => client.stop();
