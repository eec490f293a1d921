import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** Takes a database, the library and statements. Prints its tables, then each row's first value. */
class JdbcClient {
  public static void main(String[] arguments) throws SQLException {
    String url = "jdbc:sqlite:" + arguments[0] + "?enable_load_extension=true";
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      statement.executeQuery("SELECT load_extension('" + arguments[1] + "')").close();
      ResultSet tables = connection.getMetaData().getTables(null, null, "film", null);
      while (tables.next()) {
        System.out.println(tables.getString("TABLE_NAME") + " " + tables.getString("TABLE_TYPE"));
      }
      ResultSet columns = connection.getMetaData().getColumns(null, null, "film", "title");
      while (columns.next()) System.out.println(columns.getString("TYPE_NAME"));
      for (int i = 2; i < arguments.length; i++) {
        if (!statement.execute(arguments[i])) continue;
        ResultSet rows = statement.getResultSet();
        while (rows.next()) System.out.println(rows.getString(1));
      }
    }
  }
}
