# SPDX-License-Identifier: GPL-2.0-or-later
# rpmbuild -tb tapwright-VERSION.tar.gz builds these from the tarball of "make dist".
Name:           tapwright
Version:        0.1.0
Release:        1%{?dist}
Summary:        Tracer for Linux that runs SystemTap scripts
License:        GPL-2.0-or-later
Source0:        %{name}-%{version}.tar.gz
ExclusiveArch:  x86_64 aarch64

BuildRequires:  binutils-devel
BuildRequires:  capstone-devel
BuildRequires:  elfutils-devel
BuildRequires:  gcc
BuildRequires:  libarchive-devel
BuildRequires:  libmicrohttpd-devel
BuildRequires:  libpfm-devel
BuildRequires:  libstdc++
BuildRequires:  make
BuildRequires:  nss-devel
BuildRequires:  pkgconf-pkg-config
BuildRequires:  protobuf-c-devel
BuildRequires:  python3
BuildRequires:  json-c-devel
BuildRequires:  sqlite-devel
BuildRequires:  xxhash-devel
BuildRequires:  zlib-devel

Requires:       %{name}-runtime = %{version}-%{release}
Requires:       capstone
Requires:       gcc
Requires:       make
Recommends:     kernel-devel
Conflicts:      systemtap-client
Conflicts:      systemtap-devel

%description
Tapwright turns a SystemTap script into a kernel module, with no debug
package. This package has the translator, the tapsets and the examples.
It needs the headers of each kernel that it builds for.

%package runtime
Summary:        Run prebuilt SystemTap scripts
Requires:       kmod
Requires:       libarchive.so.13()(64bit)
Requires:       libmicrohttpd.so.12()(64bit)
Conflicts:      systemtap-runtime

%description runtime
This package loads, signs and serves the modules and bundles that Tapwright
built elsewhere. It needs no compiler, kernel headers or debug information.

%prep
%autosetup

%build
%configure --disable-dependency-tracking
%make_build

%install
%make_install
mkdir -p %{buildroot}%{_sysconfdir}/tapwright %{buildroot}/var/lib/tapwright

%files
%doc README.md CHANGELOG.md doc/*.md
%{_bindir}/stap
%{_bindir}/stap-prep
%{_bindir}/stap-vm
%{_datadir}/bash-completion/completions/stap
%{_datadir}/zsh/site-functions/_stap
%{_datadir}/tapwright/editors
%{_datadir}/tapwright/examples
%{_datadir}/tapwright/guest
%{_datadir}/tapwright/reference
%{_datadir}/tapwright/runtime
%{_datadir}/tapwright/tapsets
%{_mandir}/man1/stap.1*
%{_mandir}/man1/stap-prep.1*
%{_mandir}/man1/stap-vm.1*
%{_mandir}/man8/stap-onboot.8*
%{_bindir}/stap-onboot
%{_datadir}/initramfs-tools
%{_prefix}/lib/dracut/modules.d/99tapwright
%{_prefix}/lib/systemd/system/stap@.service

%files runtime
%license COPYING
%dir %{_datadir}/tapwright
%dir %{_sysconfdir}/tapwright
%dir /var/lib/tapwright
%{_bindir}/stap-convert
%{_bindir}/stap-merge
%{_bindir}/stap-sign
%{_bindir}/staprun
%{_datadir}/bash-completion/completions/staprun
%{_datadir}/tapwright/recording
%{_mandir}/man1/stap-convert.1*
%{_mandir}/man1/stap-merge.1*
%{_mandir}/man1/stap-sign.1*
%{_mandir}/man8/staprun.8*
%{_prefix}/lib/kernel/install.d/95-tapwright.install
%{_prefix}/lib/systemd/system/tapwright@.service
%{_prefix}/lib/systemd/system/staprun@.service
