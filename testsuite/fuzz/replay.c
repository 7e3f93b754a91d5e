// SPDX-License-Identifier: GPL-2.0-or-later
/* Takes libFuzzer's place: runs a target once on each file. */
#include "common/file.h"
#include "target.h"

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		STRBUF(input);

		fprintf(stderr, "replaying %s\n", argv[i]);
		REQUIRE(file_read(argv[i], &input));
		LLVMFuzzerTestOneInput((const uint8_t *)input.data, input.length);
	}
	fprintf(stderr, "replayed %d inputs\n", argc - 1);
	return 0;
}
