# rpmbuild -tb unifabric-VERSION.tar.gz
# For another OpenSM, add: --define 'opensm_headers DIR'

%if %{undefined opensm_headers}
%global opensm_headers %{_includedir}/infiniband
%global system_opensm 1
%endif
%global opensm_version %(sed -n 's/^.define OSM_VERSION "OpenSM \\([^" _]*\\).*/\\1/p' %{opensm_headers}/opensm/osm_version.h 2>/dev/null | grep . || echo 0)
%global lldpd_version %(pkg-config --modversion lldpctl 2>/dev/null || echo 0)

# OpenSM opens the plugin by its name, and nothing links against it.
%global __provides_exclude ^libosmunifabric\\.so

Name:           unifabric
Version:        0.1.0
Release:        1%{?dist}
Summary:        RDMA fabric topology for Kubernetes and Slurm
# The program has the web view's libraries in it: htm (Apache-2.0), Preact and uPlot (MIT), and
# D3 (ISC, with parts under each of the others). The file copyright has their notices.
License:        Apache-2.0 AND BSD-3-Clause AND ISC AND MIT
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc
BuildRequires:  libcsv-devel
BuildRequires:  make
BuildRequires:  pkgconfig(libbsd)
BuildRequires:  pkgconfig(libcjson)
BuildRequires:  pkgconfig(libcrypto) >= 3
BuildRequires:  pkgconfig(libcurl) >= 7.77
BuildRequires:  pkgconfig(libmd)
BuildRequires:  pkgconfig(libmicrohttpd)
BuildRequires:  pkgconfig(libmnl)
BuildRequires:  pkgconfig(libprotobuf-c)
BuildRequires:  pkgconfig(librdmacm)
BuildRequires:  pkgconfig(libsystemd)
BuildRequires:  pkgconfig(libutf8proc)
BuildRequires:  pkgconfig(lldpctl)
BuildRequires:  pkgconfig(netsnmp)
BuildRequires:  pkgconfig(yaml-0.1)
BuildRequires:  protobuf-c-compiler
BuildRequires:  rdma-core-devel
BuildRequires:  systemd-rpm-macros
BuildRequires:  uthash-devel
%if %{defined system_opensm}
BuildRequires:  opensm-devel
%endif

# It loads these only when it needs them, so rpm cannot see them.
Requires:       libcurl%{?_isa} >= 7.77
Requires:       libmicrohttpd%{?_isa}
Requires:       openssl-libs%{?_isa} >= 1:3
Requires:       gzip
Requires:       tar
Requires(post): systemd
Suggests:       libibverbs
Suggests:       lldpd

%description
Unifabric tells Kubernetes and Slurm how a GPU cluster's RDMA fabric is cabled
and whether it is healthy. This package has the unifabric command, the
Kubernetes resources, roles and admission policies, dashboards and alert rules,
a timer for a daily report, and a service that publishes an InfiniBand subnet
whose manager cannot load the plugin.

%package opensm-plugin
Summary:        Unifabric's plugin for OpenSM
License:        Apache-2.0
Requires:       %{name}%{?_isa} = %{version}-%{release}
Requires:       opensm = %{opensm_version}

%description opensm-plugin
The event plugin that publishes an InfiniBand subnet from inside OpenSM.
OpenSM loads only a plugin that was built for its own version.

%package lldpd-hook
Summary:        Unifabric's hook for lldpd
License:        Apache-2.0
Requires:       %{name}%{?_isa} = %{version}-%{release}
Requires:       lldpd = %{lldpd_version}
Requires(post): systemd

%description lldpd-hook
The service that publishes a host's RDMA NICs, and the switches that lldpd
hears on them.

%prep
%autosetup

%build
%configure --with-systemdsystemunitdir=%{_unitdir} --with-lldpd-group=lldpd \
	--with-opensm-headers=%{opensm_headers}
%make_build

%install
%make_install
install -d %{buildroot}%{_sysconfdir}/unifabric

%post
systemd-sysusers unifabric-report.conf
%systemd_post unifabric-import.service unifabric-report.timer

%preun
%systemd_preun unifabric-import.service unifabric-report.timer

%postun
%systemd_postun_with_restart unifabric-import.service

%post lldpd-hook
systemd-sysusers unifabric-lldpd-hook.conf
%systemd_post unifabric-lldpd-hook.service

%preun lldpd-hook
%systemd_preun unifabric-lldpd-hook.service

%postun lldpd-hook
%systemd_postun_with_restart unifabric-lldpd-hook.service

%files
%license LICENSE contrib/debian/copyright
%doc README.md docs
%dir %{_sysconfdir}/unifabric
%{_bindir}/kubectl-unifabric
%{_bindir}/unifabric
%{_bindir}/unifabric-crush-location
%{_datadir}/bash-completion/
%{_datadir}/snmp/
%{_datadir}/unifabric/
%{_datadir}/zsh/
%dir %{_libexecdir}/unifabric
%{_libexecdir}/unifabric/trap-sender
%{_mandir}/man1/*
%{_mandir}/man5/*
%{_sysusersdir}/unifabric-report.conf
%{_unitdir}/unifabric-import.service
%{_unitdir}/unifabric-report.service
%{_unitdir}/unifabric-report.timer

%files opensm-plugin
%{_libdir}/libosmunifabric.so
%{_libexecdir}/unifabric/act
%{_libexecdir}/unifabric/probe
%{_mandir}/man8/osmunifabric.8*

%files lldpd-hook
%{_sbindir}/unifabric-lldpd-hook
%{_libexecdir}/unifabric/latency
%{_mandir}/man8/unifabric-lldpd-hook.8*
%{_sysusersdir}/unifabric-lldpd-hook.conf
%{_unitdir}/unifabric-lldpd-hook.service
