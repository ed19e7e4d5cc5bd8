# run.ts puts this beside worker.js, and gives the socket's address and the directory.
using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (
  services = [(name = "bank", worker = .bank), (name = "disk", disk = (writable = true))],
  sockets = [(name = "http", http = (), service = "bank")],
);

const bank :Workerd.Worker = (
  modules = [(name = "worker.js", esModule = embed "worker.js")],
  compatibilityDate = "2027-01-01",
  bindings = [(name = "ACCOUNTS", durableObjectNamespace = "Account")],
  durableObjectNamespaces = [
    (className = "Account", uniqueKey = "accounts", enableSql = true, preventEviction = true),
  ],
  durableObjectStorage = (localDisk = "disk"),
);
