"""Values that need a command, raw bytes or embedded C. SystemTap 4.8 gave those of test_small_helpers."""
from harness.tools import expect, quote


def test_small_helpers(t):
    module = t.module("-e", r"""
        global one, by_one, by_two, never_fed, unread, dropped, pointer
        probe oneshot {
          printdln(" ", big_endian2(0x123456), big_endian4(0x12345678), big_endian8(1), little_endian2(0x123456),
                   little_endian4(-1), AF_INET(), AF_INET6(), arch_bytes(), NULL)
          println(WIFEXITED(256), WEXITSTATUS(768), WTERMSIG(137), @type_member_defined("task_struct", pid),
                  @module_type_member_defined("kernel", "task_struct", nosuch))
          stp_print_binary(2, 65, 66, 67, 68)
          one <<< 1; by_one[1] <<< 2; by_one[2] <<< 1; by_one[2] <<< 3; by_two["x", 2] <<< 3
          @prints(one) @prints1(by_one) @prints2(by_two)
          if (pid() < 0) never_fed <<< 1
          unread = 1; copy = unread
          dropped = 2; if (0) println(dropped)
          pointer = &@cast(0x1000, "list_head", "kernel")->prev
        }""")
    expect((yield quote("staprun", module)),
           "22068 2018915346 72057594037927936 13398 4294967295 2 10 8 0\n13910\nA\0\0\0\0\0\0\0B\0\0\0\0\0\0\0"
           "@count=1 @min=1 @max=1 @sum=1 @avg=1\n[2] @count=2 @min=1 @max=3 @sum=4 @avg=2\n"
           "[1] @count=1 @min=2 @max=2 @sum=2 @avg=2\n[x,2] @count=1 @min=3 @max=3 @sum=3 @avg=3\n"
           "never_fed @count=0x0\nunread=1\ndropped=2\npointer=0x1008\n")


def test_in_a_probes_context(t):
    module = t.module("-g", "--skip-badvars", "-DMAXBACKTRACE=3", "-e", r"""
        %{ static const u8 address[16] = { 0x20, 0x01, 0x0d, 0xb8, [14] = 0xab, 0xcd }; %}
        global table, empty
        function fail() %{
          snprintf(CONTEXT->error_buffer, sizeof(CONTEXT->error_buffer), "%s failed", CONTEXT->probe_name);
          CONTEXT->last_error = CONTEXT->error_buffer;
        %}
        function in_kernel() %{ STAP_RETURN((long)instruction_pointer(CONTEXT->kregs) < 0 && !CONTEXT->uregs); %}
        probe first = begin {}
        probe first {
          println(format_ipaddr(%{ address %}, AF_INET6()))
          printf("%#o %0s %5M %.2M\n", 0, "a", %{ address %}, %{ address %})
          try { println(@hist_log(empty)[1]) } catch (message) { println(message) }
          try { fail() } catch (message) { println(message) }
          table[1] = 1; table[2] = 1
          foreach (key in table) { print(key); delete table }
          table[1] = 1; table[2] = 1
          foreach (key- in table) { println(key); delete table }
        }
        probe kernel.function("{do,filename}_rmdir") {
          for (frames = 0; tokenize(frames ? "" : backtrace(), " ") != ""; frames++) ;
          printdln(" ", in_kernel() + 0, frames, $name->uptr[1 << 50], @const("STP_SKIP_BADVARS"))
        }
        probe kernel.function("__{x64,arm64}_sys_{rmdir,unlinkat}").return { println(returnstr(1)) }""")
    expect((yield quote("staprun", module, "-c", "rmdir missing 2> /dev/null; true")),
           "2001:0db8:0000:0000:0000:0000:0000:abcd\n00 a\0    20 2001\nempty aggregate\n"
           "first failed\n12\n1 3 0 1\n-2 (ENOENT)\n")
