// SPDX-License-Identifier: GPL-2.0-or-later
int plugin_calls = 40;

__attribute__((noipa)) int plugin_run(int (*callback)(int), int value)
{
	plugin_calls++;
	return callback(value) + 1;
}
